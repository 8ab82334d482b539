"""Read a paper from a PDF: characters, then lines, then passages, then the parts of a document."""
