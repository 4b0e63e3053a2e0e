"""Reproduce the experiments of published papers.

Only the command line and the package's public functions use these modules.
"""
