"""Finds candidate facts, by passing a candidate table through a pipeline of stages."""
