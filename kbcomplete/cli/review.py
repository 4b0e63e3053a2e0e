"""Define `kbc review`, which shows candidates for a decision, in the terminal or on a page."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    filter_options,
    page_options,
    reviewer_option,
    with_graph,
)
from kbcomplete.cli.printing import note, same_graph


@click.command("review")
@filter_options()
@reviewer_option
@page_options
@with_graph
def command(
    graph: "kbcomplete.Graph", web: bool, open_browser: bool, port: int, **options: Any
) -> None:
    """Decide on the pending candidates from the keyboard, best first.

    Each decision is saved as you make it.

    \b
    kbc review --web
    kbc review --relation UsedFor
    """
    if web:
        tally = kbcomplete.review_on_page(graph, open_browser=open_browser, port=port, **options)
    else:
        tally = kbcomplete.review_in_terminal(graph, **options)
    done = ", ".join(f"{count:,} {action}" for action, count in sorted(tally.items()))
    click.echo(f"{done}." if done else "Nothing was decided.")
    note(f"`{same_graph('progress')}` shows what is pending.")
