"""Taking out what is not the writers' words."""
