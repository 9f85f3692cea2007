"""Models that turn ratings into each game's outcome probabilities."""
