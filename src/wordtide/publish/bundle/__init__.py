"""A study without its texts: what a colleague needs to repeat it. See docs/publishing.md."""
