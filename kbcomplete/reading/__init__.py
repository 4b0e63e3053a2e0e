"""Find the graph's concepts in sentences, and count which of them occur together."""
