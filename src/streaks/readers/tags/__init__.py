"""What PGN tags mean, whether they come from PGN or from the columns of a table."""
