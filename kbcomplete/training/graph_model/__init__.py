"""Training, storing and reusing the model that scores facts."""
