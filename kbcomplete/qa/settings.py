"""The names that a user can choose from."""

MEMBERS = ("lr", "knowledge", "attention", "encoder")
#: `knowledge` joins them where a graph is loaded.
DEFAULT_MEMBERS = ("lr", "encoder")
