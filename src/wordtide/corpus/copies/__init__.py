"""Passages that recur between documents: finding them, and counting them once."""
