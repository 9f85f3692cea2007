"""Import files and fetch games into the store."""
