"""arXiv's metadata."""
