"""Vectors for words and for their uses."""
