"""Storing, building and swapping a local index. It knows no source."""
