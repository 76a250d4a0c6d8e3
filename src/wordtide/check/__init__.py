"""What in the texts would mislead an analysis, and the remedy for each thing."""
