"""Periods and other groups of documents."""
