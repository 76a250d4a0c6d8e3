"""A module for each kind of finding. Each has `find(sample)`, which yields `Finding`s."""
