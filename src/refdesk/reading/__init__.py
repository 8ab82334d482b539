"""Getting a paper's text and turning it into Markdown."""
