"""Streak statistics by simulation. One iteration samples an outcome for every game."""
