"""Drawing uses to label, and storing what the scholar says of them."""
