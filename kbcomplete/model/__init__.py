"""Defines the graph model's networks and loss. They work on tensors, with no files or database."""
