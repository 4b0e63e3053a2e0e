"""Define `kbc propose`, which queues triples from elsewhere."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import format_option, judge_option, model_options, with_graph
from kbcomplete.cli.printing import note, print_queue, same_graph


@click.command("propose")
@click.argument("file")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0.0, show_default=True)
@judge_option
@model_options
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", file: str, table_format: str, **options: Any) -> None:
    """Score triples from elsewhere, such as a language model's, and queue them for review.

    FILE has the columns head, relation and tail, and perhaps evidence.

    \b
    kbc propose suggestions.csv
    """
    result = kbcomplete.propose(graph, file, **options)
    print_queue(result.candidates, table_format)
    for reason, count in result.skipped.items():
        note(f"Skipped {count:,} rows: {reason}.")
    note(f"Queued {len(result.candidates):,} candidates, {result.added:,} of them new.")
    if result.run:
        note(f"Decide on them with `{same_graph('review')} --run {result.run}`.")
