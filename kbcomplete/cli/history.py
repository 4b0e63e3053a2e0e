"""Define `kbc history`, which lists past decisions."""

import click

import kbcomplete
from kbcomplete.cli.options import (
    format_option,
    with_graph,
)
from kbcomplete.cli.printing import print_records


@click.command("history")
@click.argument("keys", nargs=-1, metavar="[KEY]...")
@click.option("--limit", type=click.IntRange(1, 2**31 - 1), help="Only the last so many.")
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph", keys: tuple[str, ...], limit: int | None, table_format: str
) -> None:
    """List who decided what and when, the last first.

    \b
    kbc history --limit 20
    """
    decisions = kbcomplete.history(graph, keys or None, limit=limit)
    print_records(decisions, table_format, kbcomplete.Decision)
