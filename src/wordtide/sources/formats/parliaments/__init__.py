"""Parliamentary debates."""
