"""Define `kbc mine`, which proposes candidates from a corpus."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    basis_option,
    corpus_option,
    force_option,
    format_option,
    judge_option,
    model_options,
    relation_option,
    with_graph,
)
from kbcomplete.cli.printing import note, print_queue, same_graph
from kbcomplete.facts import STATED
from kbcomplete.settings import DEFAULT_MIN_CONFIDENCE, DEFAULT_MIN_SCORE, RAW_TOP


@click.command("mine")
@corpus_option
@click.option(
    "--top",
    type=click.IntRange(1),
    help=f"The most candidates to propose.  [default: all, or {RAW_TOP} with --unfiltered]",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help=f"[default: {DEFAULT_MIN_CONFIDENCE}, or from {DEFAULT_MIN_SCORE} without a judge]",
)
@relation_option
@basis_option
@click.option("--unfiltered", is_flag=True, help="The graph model's raw ranking, unjudged.")
@click.option(
    "--new-concepts/--no-new-concepts",
    default=True,
    show_default=True,
    help="Propose phrases that the graph lacks.",
)
@click.option("--dry-run", is_flag=True, help="Leave the graph alone.")
@click.option("--output", metavar="FILE.jsonl", help="Also write the candidates to this file.")
@force_option
@click.option("--scheduler", metavar="ADDRESS", help="Parse and link on this Dask cluster.")
@judge_option
@model_options
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", table_format: str, **options: Any) -> None:
    """Propose the facts that captions state or suggest, and the graph lacks.

    It trains a model first if no stored one fits. Candidates are written in rounds, so you can
    begin to review while it runs.

    \b
    kbc mine --corpus captions.jsonl
    """
    result = kbcomplete.mine(graph, **options)
    show_result(result, table_format)
    if not result.candidates:
        note(
            "No undecided triple was confident enough. Try more text, or a lower --min-confidence."
        )
    elif options["dry_run"]:
        note("This was a dry run: the graph is unchanged.")
    else:
        note(
            f"Decide on them with `{same_graph('review')} --web`, or see `{same_graph('browse')}`."
        )


def show_result(result: "kbcomplete.MiningResult", table_format: str) -> None:
    print_queue(result.candidates, table_format)
    stated = sum(one.basis == STATED for one in result.candidates)
    note(
        f"Found {len(result.candidates):,} candidates ({stated:,} stated) in "
        f"{result.sentences:,} sentences, and added {result.added:,} to the graph."
    )
