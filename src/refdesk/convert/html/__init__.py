"""Read a paper from HTML: LaTeXML's pages (arXiv, ar5iv) in detail, and any other article as plain HTML."""
