"""Trains, stores and reuses the graph model, which scores facts."""
