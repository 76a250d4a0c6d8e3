"""Text that is set aside or repaired after it was read. `editing/clean.py` changes the rules."""
