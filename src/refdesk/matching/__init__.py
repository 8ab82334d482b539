"""Pure comparisons: of titles, people, venues and works."""
