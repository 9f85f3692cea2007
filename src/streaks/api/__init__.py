"""One function for each command: resolve names, load, compute and save."""
