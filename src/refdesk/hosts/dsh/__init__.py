"""The Python half of the DeepSeek Harness plugin. The other half is `dsh/` in the repository."""
