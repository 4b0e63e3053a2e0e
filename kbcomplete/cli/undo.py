"""kbc undo"""

import click

import kbcomplete
from kbcomplete.cli.deciding import show_standings
from kbcomplete.cli.options import reviewer_option, with_graph


@click.command("undo")
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@reviewer_option
@with_graph
def command(graph: "kbcomplete.Graph", keys: tuple[str, ...], reviewer: str | None) -> None:
    """Take back your last batch of decisions, or the last decision on each key.

    \b
    kbc undo
    """
    show_standings(kbcomplete.undo(graph, keys or None, reviewer=reviewer))
