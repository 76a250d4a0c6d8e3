"""The pages that make and change a study."""
