"""Simulate tournaments on arrays."""
