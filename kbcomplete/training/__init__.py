"""The one training loop and the one model store, which all models share."""
