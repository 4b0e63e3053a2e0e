"""Measuring the model: hidden facts, and published benchmarks."""
