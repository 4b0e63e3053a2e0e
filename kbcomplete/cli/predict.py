"""Define `kbc predict`, which completes or scores a single fact."""

from dataclasses import fields
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import format_option, judge_option, model_options, with_graph
from kbcomplete.cli.printing import print_rows
from kbcomplete.util.plain_text import as_row


@click.command("predict")
@click.argument("head")
@click.argument("relation", default="_")
@click.argument("tail", default="_")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True)
@click.option("--unfiltered", is_flag=True, help="Unjudged, with untyped relations and groups too.")
@judge_option
@model_options
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph", head: str, relation: str, tail: str, table_format: str, **rest: Any
) -> None:
    """Complete a fact, or score a whole one. Any phrase will do, and _ marks a part to fill in.

    \b
    kbc predict trombone IsA
    kbc predict "pommel horse" AtLocation gym
    kbc predict _ UsedFor cutting
    """
    given = (None if part in ("_", "?") else part for part in (head, relation, tail))
    rows = list(map(as_row, kbcomplete.predict(graph, *given, **rest)))
    columns = [field.name for field in fields(kbcomplete.Prediction)]
    if table_format == "table":
        rows = [row | {"paths": row["paths"][:1]} for row in rows]
        columns.sort(key=lambda name: name == "paths")  # Only the last column can wrap.
    print_rows(columns, rows, table_format)
