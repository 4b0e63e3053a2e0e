"""List the kinds of ensemble member that a user can choose from."""

MEMBERS = ("lr", "knowledge", "attention", "encoder")
#: Training adds `knowledge` to these when a graph is loaded.
DEFAULT_MEMBERS = ("lr", "encoder")
