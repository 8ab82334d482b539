"""All of dblp on the user's disk."""
