"""Provides the training loop and the model store, which all models share."""
