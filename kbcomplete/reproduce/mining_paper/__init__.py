"""The experiments of Zou, Lu and Sun, "Mining Commonsense Facts from the Physical World"."""
