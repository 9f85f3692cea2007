"""HTTP clients for chess.com and Lichess."""
