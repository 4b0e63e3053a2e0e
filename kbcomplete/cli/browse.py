"""Define `kbc browse`, which opens Neo4j Browser on the candidates."""

import sys
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import force_option, open_option, with_graph
from kbcomplete.cli.printing import note, same_graph


@click.command("browse")
@open_option
@click.option(
    "--queries",
    metavar="FILE.zip",
    help="Also write the ready queries, to drop on the Browser of your own server.",
)
@force_option
@with_graph
def command(graph: "kbcomplete.Graph", **options: Any) -> None:
    """Open Neo4j Browser on the candidates.

    \b
    kbc browse --no-open
    """
    click.echo(kbcomplete.browse(graph, **options))
    explain_login(graph)
    note(f"To decide on what you see there, run `{same_graph('review')} --web` beside it.")


def explain_login(graph: "kbcomplete.Graph") -> None:
    """Say how to log in to the Browser. The password itself is printed only on a terminal."""
    if graph.server is None:
        note(
            "Log in, then run the query that waits in the editor. `kbc browse --queries kbc.zip` "
            "writes the style and the ready queries, to drop on that page."
        )
    elif sys.stderr.isatty():  # a person reads this, not a log
        note(f"Log in with the password {graph.endpoint.password}")
    else:
        note(f"Log in with the password in {graph.server.password_file}")
