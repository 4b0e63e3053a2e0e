"""Holds the stages of the pipeline. Each takes a candidate table and returns one."""
