"""Tensors in, tensors out: no files and no database."""
