- id: refdesk-check
  name: refdesk check
  description: Check that every entry of a bibliography is real and right.
  entry: refdesk check
  language: python
  files: \.bib$
  # Files share their @string and crossref, and one process shares its requests among all entries.
  require_serial: true
