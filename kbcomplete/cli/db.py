"""Define the `kbc db` commands, which run, back up and restore the managed Neo4j server."""

import os
import shlex

import click

import kbcomplete
from kbcomplete.cli.options import format_option, home_option
from kbcomplete.cli.printing import note, print_records
from kbcomplete.util.folders import home_folder
from kbcomplete.util.plain_text import printable


@click.group("db")
def command() -> None:
    """Run the managed Neo4j. Other commands start it by themselves.

    \b
    kbc db status
    """


@command.command()
@home_option
def start(home: str | None) -> None:
    """Start the server, installing it if need be.

    \b
    kbc db start
    """
    click.echo(f"Neo4j is running at {kbcomplete.ManagedServer(home).start().uri}.")


@command.command()
@home_option
def stop(home: str | None) -> None:
    """Stop the server. The graph is kept.

    \b
    kbc db stop
    """
    stopped = kbcomplete.ManagedServer(home).stop()
    click.echo("Neo4j is stopped." if stopped else "Neo4j was not running.")


@command.command()
@home_option
@format_option
def status(home: str | None, table_format: str) -> None:
    """Say whether the server runs, and where.

    \b
    kbc db status --format jsonl
    """
    server = kbcomplete.ManagedServer(home)
    print_records([server.status()], table_format)
    if os.environ.get("NEO4J_URI") and not (home and server.has_store):
        note("NEO4J_URI is set, so other commands use that server in place of this one.")


@command.command()
@home_option
def env(home: str | None) -> None:
    """Print the NEO4J_* variables for other clients, starting the server if need be.

    \b
    env $(kbc db env) python my_script.py
    """
    for name, value in vars(kbcomplete.ManagedServer(home).start()).items():
        click.echo(f"NEO4J_{name.upper()}={shlex.quote(value)}")


@command.command()
@click.argument("file", metavar="FILE.zip")
@home_option
def backup(file: str, home: str | None) -> None:
    """Write the graph, its decisions and its models to a new file. The server restarts.

    \b
    kbc db backup graph.zip
    """
    _require_managed(home)
    kbcomplete.backup(file, home)
    click.echo(printable(f"Wrote {file}."))


@command.command()
@click.argument("file", metavar="FILE.zip")
@home_option
def restore(file: str, home: str | None) -> None:
    """Put a backup in place of the graph. The graph that it replaces is kept.

    \b
    kbc db restore graph.zip
    """
    _require_managed(home)
    old_home = kbcomplete.restore(file, home)
    click.echo(printable(f"Restored {file} into the managed Neo4j in {home_folder(home)}."))
    if old_home:
        note(f"The replaced graph opens with --home {shlex.quote(str(old_home))}.")


def _require_managed(home: str | None) -> None:
    """Refuse to go on if NEO4J_URI names the user's own server and no --home is given."""
    if os.environ.get("NEO4J_URI") and not home:
        raise kbcomplete.InputError(
            "NEO4J_URI names your own server, which neo4j-admin backs up and restores. "
            "To reach a managed graph, give --home."
        )
