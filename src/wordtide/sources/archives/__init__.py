"""Finding the files in folders and archives, within limits."""
