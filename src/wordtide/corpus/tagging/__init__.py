"""Lemmas and parts of speech: getting them, and giving them to tokens."""
