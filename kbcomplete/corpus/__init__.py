"""Turning users' files into documents, sentences and words."""
