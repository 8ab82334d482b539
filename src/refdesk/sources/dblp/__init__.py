"""dblp, from a local index or by SPARQL."""
