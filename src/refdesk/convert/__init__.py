"""From a paper's LaTeX, HTML or PDF to a `Document`, and from that to Markdown."""
