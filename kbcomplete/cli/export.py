"""Define `kbc export`, which writes facts or candidates to a file."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    filter_options,
    force_option,
    status_option,
    with_graph,
)
from kbcomplete.cli.printing import note


@click.command("export")
@click.argument("file")
@click.option(
    "--format",
    type=click.Choice(["conceptnet", "jsonl", "csv", "tsv", "xlsx", "ntriples"]),
    help="[default: by the name's ending]",
)
@click.option("--all", is_flag=True, help="Every fact of the graph, as a table for `kbc load`.")
@status_option("accepted")
@filter_options()
@force_option
@with_graph
def command(graph: "kbcomplete.Graph", file: str, **options: Any) -> None:
    """Write the accepted facts, with their provenance and licence.

    The name's ending gives the format: .tsv or .csv.gz (ConceptNet's), .jsonl, .csv, .xlsx or .nt.

    \b
    kbc export facts.tsv
    kbc export queue.xlsx --status pending
    kbc export graph.csv --all
    """
    count = kbcomplete.export(graph, file, **options)
    kind = {"accepted": "accepted facts", "all": "candidates"}.get(options["status"])
    kind = "facts" if options["all"] else kind
    note(f"Wrote {count:,} {kind or options['status'] + ' candidates'} to {file}.")
