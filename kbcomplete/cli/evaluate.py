"""Define `kbc evaluate`, which measures mining on hidden facts or on labelled triples."""

from functools import partial
from typing import Any

import click
from click.core import ParameterSource

import kbcomplete
from kbcomplete.cli.options import (
    corpus_option,
    force_option,
    format_option,
    judge_option,
    model_options,
    with_graph,
)
from kbcomplete.cli.printing import note, print_records
from kbcomplete.settings import DEFAULT_SALTS, PARTS

_FOR_HIDDEN_FACTS = ("corpus", "salts", "hide", "without", "report", "force")


@click.command("evaluate")
@partial(corpus_option, required=False)
@click.option(
    "--judged",
    multiple=True,
    metavar="FILE...",
    help="In place of a corpus: tables of head, relation, tail and label (1 or 0).",
)
@click.argument("more_judged", nargs=-1, metavar="")
@judge_option
@click.option("--test", metavar="FILE", help="In place of a corpus: held-out triples to rank.")
@click.option("--valid", metavar="FILE", help="With --test: the triples that stop the training.")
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
def command(
    graph: "kbcomplete.Graph",
    judged: tuple[str, ...],
    more_judged: tuple[str, ...],
    judge: str | None,
    test: str | None,
    valid: str | None,
    table_format: str,
    **options: Any,
) -> None:
    """Measure mining on hidden facts, confidence on labels, or ranking on held-out triples.

    With --corpus it hides facts in a copy of the graph, and measures the graph model. With --judged
    it measures the confidence against labels. With --test it ranks triples against the graph, as
    work on link prediction does. The graph stays as it is.

    \b
    kbc evaluate --corpus captions.jsonl --salt 1 --report report.html
    kbc evaluate --judged labelled.tsv more.tsv
    kbc evaluate --test test.tsv --valid valid.tsv
    """
    if judged or test:
        source_of = click.get_current_context().get_parameter_source
        if any(source_of(name) == ParameterSource.COMMANDLINE for name in _FOR_HIDDEN_FACTS):
            given = "--judged" if judged else "--test"
            raise click.UsageError(f"{given} takes none of the options that hide facts or report.")
    rest = {name: value for name, value in options.items() if name not in _FOR_HIDDEN_FACTS}
    if judged and not (test or valid):
        results = kbcomplete.evaluate_judged(graph, judged + more_judged, judge=judge, **rest)
        print_records(results, table_format, decimals=3)
        return
    if test and not (judged or more_judged or judge):
        print_records(
            kbcomplete.evaluate_ranking(graph, test, valid, **rest), table_format, decimals=3
        )
        return
    if options["corpus"] is None or more_judged or judge or valid:
        raise click.UsageError(
            "Give either --corpus FILE, or --judged FILE... and any --judge, "
            "or --test FILE and any --valid."
        )
    print_records(kbcomplete.evaluate(graph, **options).rows, table_format)
    note("True facts that the graph never listed count as wrong, so these are lower bounds.")
