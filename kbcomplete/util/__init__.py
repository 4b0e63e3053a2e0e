"""Provide general helpers for arrays, files, downloads and progress bars."""
