"""Reproduce Zou, Lu and Sun's "Mining Commonsense Facts from the Physical World"."""
