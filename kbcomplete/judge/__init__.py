"""Judges whether triples are true, with a language model."""
