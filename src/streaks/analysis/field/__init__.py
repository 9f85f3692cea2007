"""Test every player and every performance of a field."""
