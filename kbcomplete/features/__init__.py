"""Turns pairs of concepts into the batches that the graph model reads."""
