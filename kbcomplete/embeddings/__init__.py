"""Compute and cache frozen vectors for words and phrases."""
