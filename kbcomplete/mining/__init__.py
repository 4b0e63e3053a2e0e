"""Training, stored models and the mining pipeline."""
