"""Questions about concepts."""
