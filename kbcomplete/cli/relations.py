"""Define `kbc relations`, which shows and changes the graph's relations."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import format_option, with_graph
from kbcomplete.cli.printing import print_records


@click.command("relations")
@click.argument("name", required=False)
@click.option("--wording", metavar="TEXT", help="The words between head and tail.")
@click.option("--symmetric/--no-symmetric", default=None, help="Whether it holds both ways.")
@format_option
@with_graph
def command(graph: "kbcomplete.Graph", name: str | None, table_format: str, **changes: Any) -> None:
    """List the relations, or change the wording or the symmetry of one of your own.

    \b
    kbc relations
    kbc relations StoredIn --wording "is kept in"
    kbc relations NextTo --symmetric
    """
    if any(value is not None for value in changes.values()):
        if name is None:
            raise click.UsageError("Name the relation to change.")
        rows = [kbcomplete.change_relation(graph, name, **changes)]
    else:
        rows = kbcomplete.list_relations(graph, name)
    print_records(rows, table_format)
