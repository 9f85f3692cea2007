"""Tables: CSV, workbooks and DataFrames, of games or of probabilities."""
