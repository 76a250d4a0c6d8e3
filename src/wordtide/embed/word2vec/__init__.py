"""Training word2vec."""
