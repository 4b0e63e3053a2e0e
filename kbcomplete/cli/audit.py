"""Define `kbc audit`, which reviews a random sample and accepts what that vouches for."""

import sys
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.deciding import decide
from kbcomplete.cli.options import (
    filter_options,
    format_option,
    page_options,
    reviewer_option,
    with_graph,
)
from kbcomplete.cli.printing import note, print_records, print_rows
from kbcomplete.graph.candidates import candidates_with_keys
from kbcomplete.settings import AUDIT_PRECISION, AUDIT_SAMPLE
from kbcomplete.util.plain_text import as_row


@click.command("audit")
@filter_options()
@click.option(
    "--precision",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=AUDIT_PRECISION,
    show_default=True,
    help="The share of true facts that an accepted part must have.",
)
@click.option("--sample", type=click.IntRange(1), default=AUDIT_SAMPLE, show_default=True)
@click.option("--seed", type=click.IntRange(0), help="[default: a random one]")
@click.option("--new", is_flag=True, help="Draw another sample, in place of the open audit's.")
@click.option("--yes", is_flag=True, help="Accept the offer without being asked.")
@reviewer_option
@page_options
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph", web: bool, new: bool, yes: bool, table_format: str, **options: Any
) -> None:
    """Review a random sample blind, and accept the part of the queue that it vouches for.

    The same command goes on with the same sample.

    \b
    kbc audit --web --precision 0.9
    """
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    review: Any = "web" if web else "terminal" if has_terminal else None
    report = kbcomplete.audit(graph, review=review, new=new, **options)
    if report.unreviewed:
        if review is None:
            waiting = map(as_row, candidates_with_keys(graph, report.unreviewed))
            print_rows(["key", "head", "relation", "tail", "evidence"], waiting, table_format)
        note(
            f"{len(report.unreviewed):,} of the sample's {len(report.sample):,} are not reviewed "
            "yet. The same command goes on with them, and reports once all are decided."
        )
        return
    print_records(report.rows, table_format, kbcomplete.Precision, decimals=3)
    if not report.offered:
        note(_why_nothing_is_offered(report, options["precision"]))
        return
    note(
        f"With 95% confidence, at least {int(1000 * (report.bound or 0)) / 10}% of the best "
        f"{len(report.offered):,} pending candidates are true."
    )
    if yes or (sys.stdin.isatty() and click.confirm("Accept them?", err=True)):
        decide(_accepted, graph, **options)
    else:
        note("Nothing more was accepted. The same command with --yes accepts them.")


def _accepted(graph: "kbcomplete.Graph", **options: Any) -> "kbcomplete.Outcome":
    return kbcomplete.audit(graph, accept=True, **options).outcome or kbcomplete.Outcome([], [])


def _why_nothing_is_offered(report: "kbcomplete.AuditReport", precision: float) -> str:
    if report.bound is None:
        return "None of the audit's candidates is still pending. --new audits those that are."
    return (
        f"No part of the queue is sure to reach a precision of {precision}: the best lower bound "
        f"is {int(1000 * report.bound) / 1000}. Lower it, or draw a --new, larger --sample."
    )
