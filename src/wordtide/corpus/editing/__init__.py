"""Changing a corpus: its documents, their columns, and its vocabulary's entries."""
