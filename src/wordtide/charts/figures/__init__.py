"""A module for each kind of figure."""
