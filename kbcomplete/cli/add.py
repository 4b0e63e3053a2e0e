"""Define `kbc add`, which makes a fact by hand."""

from kbcomplete.cli.deciding import editing_command

command = editing_command(
    "add",
    """Add a fact by hand. `kbc undo` takes it back.

    \b
    kbc add mug StoredIn cupboard
    """,
)
