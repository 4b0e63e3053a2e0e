"""Define `kbc unload`, which takes one source out of the graph."""

import click

import kbcomplete
from kbcomplete.cli.options import with_graph


@click.command("unload")
@click.argument("source")
@with_graph
def command(graph: "kbcomplete.Graph", source: str) -> None:
    """Take a source's facts out again. Other sources and all decisions stay.

    SOURCE is a loaded file's name, a value of its column `source`, or conceptnet.

    \b
    kbc unload household.csv
    """
    report = kbcomplete.unload(graph, source)
    click.echo(
        f"The source had {report.facts:,} facts. Deleted the {report.deleted_facts:,} that nothing "
        f"else has, and {report.deleted_concepts:,} concepts."
    )
