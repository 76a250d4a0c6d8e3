"""How often words are used: a term through time, and the keywords of two sets of texts."""
