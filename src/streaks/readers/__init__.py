"""Parse files into batches of games. Nothing here is stored or analysed."""
