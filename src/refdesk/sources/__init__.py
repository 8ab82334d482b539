"""One source for each service, turning its format into records."""
