"""kbc reproduce"""

import click

import kbcomplete
from kbcomplete.cli.options import device_option, format_option, vectors_option
from kbcomplete.cli.printing import print_records


@click.group("reproduce")
def command() -> None:
    """Run a published benchmark."""


@command.command()
@click.option(
    "--data",
    required=True,
    metavar="FOLDER",
    help="Holds train100k.txt, dev1.txt, dev2.txt and test.txt, plain or gzipped.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@vectors_option
@device_option
@format_option
def cn100k(data: str, seed: int, vectors: str | None, device: str, table_format: str) -> None:
    """Classify and rank CN-100K's test triples, after training on its training set alone.

    It runs a server of its own, and needs no loaded graph.

    \b
    kbc reproduce cn100k --data cn100k/
    """
    results = kbcomplete.reproduce_cn100k(data, seed=seed, vectors=vectors, device=device)
    print_records(results, table_format)
