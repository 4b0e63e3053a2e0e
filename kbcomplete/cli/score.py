"""Define `kbc score`, which gives a confidence to each triple of a table."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import format_option, judge_option, model_options, with_graph
from kbcomplete.cli.printing import print_records


@click.command("score")
@click.argument("file")
@judge_option
@model_options
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", file: str, table_format: str, **options: Any) -> None:
    """Say how likely each triple of a table is to be true.

    FILE has the columns head, relation and tail: CSV, TSV, JSON, Parquet or a workbook, or - for
    standard input. The answer has a row for each of its rows, in order.

    \b
    kbc score triples.csv --format csv > scored.csv
    """
    print_records(kbcomplete.score(graph, file, **options), table_format, kbcomplete.ScoredTriple)
