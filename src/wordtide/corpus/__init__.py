"""A study's documents, words and tokens."""
