"""Adding and correcting columns."""
