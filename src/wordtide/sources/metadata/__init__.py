"""What describes a document from outside it: a table, its path, a language's name."""
