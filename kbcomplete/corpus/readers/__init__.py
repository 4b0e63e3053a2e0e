"""Read the captions in a file of any supported format."""
