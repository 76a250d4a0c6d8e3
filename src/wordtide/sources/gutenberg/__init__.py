"""Project Gutenberg's e-texts and catalogs."""
