"""Pure BibTeX: rendering entries, and reading and editing .bib text."""
