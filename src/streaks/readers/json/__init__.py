"""Games in JSON: from chess.com, from Lichess, or as rows of a table."""
