"""CF-IDF: how much each text is about a concept."""
