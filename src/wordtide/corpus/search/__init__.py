"""Terms, their uses, and the text around them."""
