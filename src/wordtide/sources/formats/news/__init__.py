"""Exports from news databases."""
