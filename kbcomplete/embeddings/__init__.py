"""Frozen vectors for words and phrases, and their cache."""
