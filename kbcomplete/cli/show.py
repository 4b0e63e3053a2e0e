"""Define `kbc show`, which lists what the graph has about one concept."""

import click

import kbcomplete
from kbcomplete.cli.options import format_option, with_graph
from kbcomplete.cli.printing import print_records


@click.command("show")
@click.argument("concept")
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", concept: str, table_format: str) -> None:
    """List a concept's facts and candidates.

    \b
    kbc show "frying pan"
    """
    print_records(kbcomplete.show(graph, concept), table_format, kbcomplete.Shown)
