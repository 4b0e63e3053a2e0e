"""Corpus readers, sentences, phrase linking and vectors."""
