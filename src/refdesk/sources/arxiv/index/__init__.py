"""arXiv's metadata on the user's disk."""
