"""Define `kbc load`, which loads a table of the user's own facts."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import share_database_option, with_graph
from kbcomplete.cli.printing import print_load


@click.command("load")
@click.argument("file")
@click.option(
    "--names", metavar="FILE", help="A table of id, name and description, if the ends are ids."
)
@click.option(
    "--source", metavar="NAME", help="What `kbc unload` calls it.  [default: the file's name]"
)
@share_database_option
@with_graph
def command(graph: "kbcomplete.Graph", file: str, **options: Any) -> None:
    """Load your own facts, with any relations, alone or on top of ConceptNet.

    FILE has head, relation and tail, and perhaps weight and source, with or without a header: CSV,
    TSV, JSON, Parquet or a workbook, or - for standard input.

    \b
    kbc load household.csv
    kbc load train.tsv --names entities.tsv
    """
    print_load(kbcomplete.load(graph, file, **options))
