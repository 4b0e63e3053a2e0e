"""Define `kbc undo`, which takes back decisions."""

import click

import kbcomplete
from kbcomplete.cli.deciding import show_standings
from kbcomplete.cli.options import reviewer_option, with_graph


@click.command("undo")
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@click.option(
    "--batch", metavar="ID", help="This batch, whoever made it. `kbc history` has the ids."
)
@reviewer_option
@with_graph
def command(graph: "kbcomplete.Graph", keys: tuple[str, ...], **options: str | None) -> None:
    """Take back your last batch of decisions, or the last decision on each key.

    \b
    kbc undo
    """
    show_standings(kbcomplete.undo(graph, keys or None, **options))
