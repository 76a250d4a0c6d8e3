"""Vectors of uses from the words around them."""
