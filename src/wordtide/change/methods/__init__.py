"""The measures of change. None imports another."""
