"""A bibliography entry against its record: verdicts and fixes."""
