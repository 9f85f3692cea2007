"""Download a tournament as PGN games that carry their rounds."""
