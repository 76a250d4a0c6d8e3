"""Corpora that come with their tokens and lemmas."""
