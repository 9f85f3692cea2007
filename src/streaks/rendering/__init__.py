"""Results as text, tables, JSON, CSV, charts and HTML."""
