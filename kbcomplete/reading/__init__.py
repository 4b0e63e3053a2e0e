"""Finding the graph's concepts in sentences, and counting which of them occur together."""
