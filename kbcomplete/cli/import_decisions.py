"""Define `kbc import-decisions`, which reads decisions from a marked spreadsheet."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.deciding import decide
from kbcomplete.cli.options import (
    overrule_option,
    reviewer_option,
    with_graph,
)


@click.command("import-decisions")
@click.argument("file", metavar="FILE")
@reviewer_option
@overrule_option
@with_graph
def command(graph: "kbcomplete.Graph", file: str, **options: Any) -> None:
    """Read decisions from a sheet of candidates.

    Write accept, reject or redundant in its decision column, and save it as .xlsx or CSV.

    \b
    kbc export queue.csv --status pending
    kbc import-decisions queue.csv
    """
    decide(kbcomplete.import_decisions, graph, file, **options)
