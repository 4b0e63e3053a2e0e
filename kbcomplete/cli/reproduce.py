"""Define the `kbc reproduce` commands, which run published benchmarks."""

from collections.abc import Callable, Sequence
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import (
    Command,
    corpus_option,
    device_option,
    encoder_option,
    force_option,
    format_option,
    judge_option,
    seed_option,
    vectors_option,
    with_graph,
)
from kbcomplete.cli.printing import print_records
from kbcomplete.reproduce.mcscript import systems as mcscript_systems
from kbcomplete.reproduce.mining_paper.systems import NEGATIVE_SHARES, SPLITS, SYSTEMS

quick_option = click.option("--quick", is_flag=True, help="A small part, to see that all works.")
seeds_option = click.option(
    "--seed",
    "seeds",
    type=click.IntRange(0),
    multiple=True,
    default=[0],
    show_default=True,
    help="Repeatable: the table has the means.",
)


def system_option(names: Sequence[str]) -> Callable[[Command], Command]:
    listed = f"Repeatable: {', '.join(names)}.  [default: all]"
    return click.option("--system", "systems", multiple=True, metavar="NAME", help=listed)


@click.group("reproduce")
def command() -> None:
    """Run a published benchmark."""


@command.command()
@corpus_option
@system_option(SYSTEMS)
@click.option("--split", "splits", type=click.Choice(SPLITS), multiple=True, help="[default: both]")
@click.option(
    "--like",
    type=click.Choice(list(NEGATIVE_SHARES)),
    help="The paper's data set to follow.  [default: story if the file is named so, or vist]",
)
@quick_option
@seeds_option
@click.option("--output", metavar="FOLDER", help="Also write the data set and the plots there.")
@force_option
@vectors_option
@device_option
@format_option
@with_graph
def mining(graph: "kbcomplete.Graph", table_format: str, **options: Any) -> None:
    """Rebuild the tables of "Mining Commonsense Facts from the Physical World".

    It reads the loaded graph and leaves it as it is. An interrupted run resumes.

    \b
    kbc reproduce mining --corpus activitynet.jsonl --system full --system lookup
    """
    print_records(kbcomplete.reproduce_mining(graph, **options), table_format, decimals=2)


@command.command()
@click.option(
    "--data",
    required=True,
    metavar="FOLDER",
    help="Holds train-data.xml, dev-data.xml and test-data.xml, plain or gzipped.",
)
@system_option(mcscript_systems.SYSTEMS)
@click.option(
    "--table",
    type=click.Choice(mcscript_systems.TABLES),
    help="Only this one.  [default: all as a table, and otherwise systems]",
)
@quick_option
@seeds_option
@click.option("--twitter-vectors", metavar="SOURCE", help="For nn-t.  [default: all-MiniLM-L6-v2]")
@click.option("--news-vectors", metavar="SOURCE", help="For nn-gn.  [default: all-mpnet-base-v2]")
@encoder_option
@device_option
@format_option
@with_graph
def mcscript(
    graph: "kbcomplete.Graph", table: str | None, table_format: str, **options: Any
) -> None:
    """Rebuild MITRE's reading comprehension systems, and test whether facts help.

    Only the systems with facts need a loaded graph. An interrupted run resumes.

    \b
    kbc reproduce mcscript --data mcscript/ --system lr
    """
    report = kbcomplete.reproduce_mcscript(graph, **options)
    names = mcscript_systems.TABLES[: None if table_format == "table" else 1]
    tables = {
        name: rows for name in ([table] if table else names) if (rows := getattr(report, name))
    }
    if not tables:
        raise click.ClickException(f"These systems give no table of {table}. Run all of them.")
    for name, rows in tables.items():
        if name != next(iter(tables)):
            click.echo()
        print_records(rows, table_format, decimals=4 if name == "counts" else 2)


@command.command()
@click.option(
    "--data",
    required=True,
    metavar="FOLDER",
    help="Holds train100k.txt, dev1.txt, dev2.txt and test.txt, plain or gzipped.",
)
@seed_option
@vectors_option
@judge_option
@device_option
@format_option
def cn100k(data: str, table_format: str, **options: Any) -> None:
    """Classify and rank CN-100K's test triples, after training on its training set alone.

    It runs a server of its own, and needs no loaded graph.

    \b
    kbc reproduce cn100k --data cn100k/
    """
    results = kbcomplete.reproduce_cn100k(data, **options)
    print_records(results, table_format)
