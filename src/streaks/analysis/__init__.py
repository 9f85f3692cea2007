"""Compute each command's statistics from games, models and engines."""
