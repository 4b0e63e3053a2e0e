"""Define `kbc evaluate`, which measures how well mining recovers hidden facts."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    corpus_option,
    force_option,
    format_option,
    model_options,
    with_graph,
)
from kbcomplete.cli.printing import note, print_records
from kbcomplete.settings import DEFAULT_SALTS, PARTS


@click.command("evaluate")
@corpus_option
@click.option(
    "--salt",
    "salts",
    multiple=True,
    default=DEFAULT_SALTS,
    show_default=True,
    help="Each hides other facts, and costs a training. Repeatable.",
)
@click.option(
    "--hide",
    type=click.Choice(["pairs", "concepts"]),
    default="pairs",
    show_default=True,
    help="A fifth of the pairs, or a tenth of the concepts with all their facts.",
)
@click.option(
    "--without",
    type=click.Choice(PARTS),
    multiple=True,
    help="Leave this part out of the model. Repeatable.",
)
@click.option("--report", metavar="FILE.html", help="Also write the table, with plots.")
@force_option
@model_options
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", table_format: str, **options: Any) -> None:
    """Hide some of the graph's facts, and measure how well mining finds them again.

    It works on a copy, so the graph and its models stay as they are.

    \b
    kbc evaluate --corpus captions.jsonl --salt 1 --report report.html
    """
    evaluation = kbcomplete.evaluate(graph, **options)
    print_records(evaluation.rows, table_format)
    note("True facts that the graph never listed count as wrong, so these are lower bounds.")
