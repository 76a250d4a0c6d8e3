"""Results, and tables as files."""
