"""Which words changed, and when."""
