"""Define `kbc remove`, which takes a fact out by hand."""

from kbcomplete.cli.deciding import editing_command

command = editing_command(
    "remove",
    """Remove a fact, so that no load brings it back. `kbc undo` does.

    \b
    kbc remove mug StoredIn fridge
    """,
)
