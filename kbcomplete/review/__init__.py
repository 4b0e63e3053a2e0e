"""Deciding on candidates, and getting the facts out."""
