"""Errors, limits, options, progress, text, scalar values and array types."""
