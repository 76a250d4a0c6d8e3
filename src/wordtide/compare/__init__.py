"""Which documents are compared, in what units and with what weights."""
