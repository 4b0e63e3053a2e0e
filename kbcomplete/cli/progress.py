"""Define `kbc progress`, which shows how far the review has come."""

import click

import kbcomplete
from kbcomplete.cli.options import (
    format_option,
    with_graph,
)
from kbcomplete.cli.printing import print_records


@click.command("progress")
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", table_format: str) -> None:
    """Count the candidates, and show the acceptance rate by confidence and by relation.

    \b
    kbc progress
    """
    print_records(kbcomplete.review_progress(graph), table_format, kbcomplete.Progress)
