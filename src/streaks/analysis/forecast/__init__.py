"""Forecasts of matches."""
