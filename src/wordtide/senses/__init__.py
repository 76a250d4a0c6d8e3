"""A term's senses."""
