"""The documents' columns, and choosing documents by them."""
