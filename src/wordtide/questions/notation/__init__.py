"""A question written out: as an address, as a command, and as a line of Python."""
