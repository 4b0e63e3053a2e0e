"""Define `kbc withdraw`, which removes a run's pending candidates."""

import click

import kbcomplete
from kbcomplete.cli.options import (
    with_graph,
)


@click.command("withdraw")
@click.argument("run")
@with_graph
def command(graph: "kbcomplete.Graph", run: str) -> None:
    """Remove a run's pending candidates. Decisions stay.

    RUN is an id from `kbc runs`, or `last`. What another run also proposed stays too.

    \b
    kbc withdraw last
    """
    click.echo(f"Withdrew {kbcomplete.withdraw(graph, run):,} pending candidates.")
