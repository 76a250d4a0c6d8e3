"""Questions about how one term is used."""
