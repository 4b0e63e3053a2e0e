"""The stages of the pipeline. Each takes a table of candidates and returns one."""
