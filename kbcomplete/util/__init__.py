"""Helpers that know nothing of facts: arrays, files, downloads and progress bars."""
