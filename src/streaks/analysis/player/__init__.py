"""Analyses of one player's history."""
