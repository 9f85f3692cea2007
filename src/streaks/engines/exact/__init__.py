"""Streak and score probabilities by dynamic programming, with no sampling error."""
