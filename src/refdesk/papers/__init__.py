"""Values: references, records, papers, people and searches."""
