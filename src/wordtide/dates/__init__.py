"""Dates as they are written, and spans of time."""
