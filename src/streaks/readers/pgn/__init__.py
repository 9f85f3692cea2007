"""Tokenize PGN into columns of tag values."""
