"""Defines the single neural layers from which the networks are built."""
