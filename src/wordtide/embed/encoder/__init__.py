"""Vectors of uses from a Transformer."""
