"""Serving the tools: the MCP server and the DeepSeek Harness worker."""
