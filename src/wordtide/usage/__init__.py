"""How one term is used."""
