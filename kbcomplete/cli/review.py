"""Define `kbc review`, which shows candidates in the terminal for a decision."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    filter_options,
    reviewer_option,
    with_graph,
)
from kbcomplete.cli.printing import note, same_graph


@click.command("review")
@filter_options()
@reviewer_option
@with_graph
def command(graph: "kbcomplete.Graph", **options: Any) -> None:
    """Decide on the pending candidates from the keyboard, best first.

    Each decision is saved as you make it.

    \b
    kbc review --relation UsedFor
    """
    tally = kbcomplete.review_in_terminal(graph, **options)
    done = ", ".join(f"{count:,} {action}" for action, count in sorted(tally.items()))
    click.echo(f"{done}." if done else "Nothing was decided.")
    note(f"`{same_graph('progress')}` shows what is pending.")
