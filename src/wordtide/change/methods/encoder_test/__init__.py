"""Change and senses from a sample of uses, each read by a Transformer."""
