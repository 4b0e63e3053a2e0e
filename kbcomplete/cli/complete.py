"""Define `kbc complete`, which proposes candidates from the graph alone."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    format_option,
    judge_option,
    model_options,
    relation_option,
    with_graph,
)
from kbcomplete.cli.printing import note, print_queue, same_graph
from kbcomplete.settings import COMPLETED_TOP, DEFAULT_MIN_CONFIDENCE, DEFAULT_MIN_SCORE


@click.command("complete")
@click.option("--concept", metavar="NAME", help="Only facts with this concept at an end.")
@relation_option
@click.option("--top", type=click.IntRange(1), default=COMPLETED_TOP, show_default=True)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help=f"[default: {DEFAULT_MIN_CONFIDENCE} with a judge, or else from {DEFAULT_MIN_SCORE}]",
)
@click.option("--dry-run", is_flag=True, help="Leave the graph alone.")
@judge_option
@model_options
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", table_format: str, **options: Any) -> None:
    """Propose the facts that the graph itself suggests, with no corpus.

    The judge reads them only if the graph holds ConceptNet.

    \b
    kbc complete
    kbc complete --concept mug --relation StoredIn
    """
    result = kbcomplete.complete(graph, **options)
    print_queue(result.candidates, table_format)
    note(f"Found {len(result.candidates):,} candidates, and added {result.added:,} to the graph.")
    if not result.candidates:
        note("No undecided triple was confident enough. Try a lower --min-confidence.")
    elif result.run:
        note(f"Decide on them with `{same_graph('review')} --run {result.run}`.")
