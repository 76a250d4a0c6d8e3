"""The tables, figures and passages that a scholar keeps, to publish them."""
