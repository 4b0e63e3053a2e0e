"""Measure how well the model recovers facts that were hidden from its training."""
