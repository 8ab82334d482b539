"""Pure logic about papers: references, records, names, titles, matching, merging and ranking."""
