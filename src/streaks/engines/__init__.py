"""Compute streak and match probabilities from arrays of per-game probabilities."""
