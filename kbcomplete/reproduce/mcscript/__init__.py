"""Reproduce and extend the experiments of Merkhofer et al., "MITRE at SemEval-2018 Task 11"."""
