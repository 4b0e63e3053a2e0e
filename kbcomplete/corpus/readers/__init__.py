"""The captions in a file, whatever its format."""
