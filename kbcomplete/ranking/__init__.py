"""Ranks the answers to a query, a concept and a relation, from the graph alone."""
