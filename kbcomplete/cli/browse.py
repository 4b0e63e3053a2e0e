"""kbc browse"""

import sys

import click

import kbcomplete
from kbcomplete.cli.options import with_graph
from kbcomplete.cli.printing import note


@click.command("browse")
@click.option(
    "--open/--no-open",
    "open_browser",
    default=True,
    help="Open a window, or only print the address.",
)
@with_graph
def command(graph: "kbcomplete.Graph", open_browser: bool) -> None:
    """Open Neo4j Browser on the candidates.

    \b
    kbc browse --no-open
    """
    click.echo(kbcomplete.browse(graph, open_browser=open_browser))
    explain_login(graph)


def explain_login(graph: "kbcomplete.Graph") -> None:
    if graph.server is None:
        password = "your password"
    elif sys.stderr.isatty():  # a person reads this, not a log
        password = f"the password {graph.endpoint.password}"
    else:
        password = f"the password in {graph.server.password_file}"
    note(f"Log in with {password}, then run the query that waits in the editor.")
