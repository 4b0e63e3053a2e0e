"""Define `kbc runs`, which lists the mining runs."""

import click

import kbcomplete
from kbcomplete.cli.options import (
    format_option,
    with_graph,
)
from kbcomplete.cli.printing import print_records


@click.command("runs")
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", table_format: str) -> None:
    """List the mining runs, the last first.

    \b
    kbc runs
    """
    print_records(kbcomplete.list_runs(graph), table_format, kbcomplete.Run)
