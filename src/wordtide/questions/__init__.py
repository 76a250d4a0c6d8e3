"""Each question, declared once."""
