"""Define `kbc candidates`, which lists the candidates."""

from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import filter_options, format_option, status_option, with_graph
from kbcomplete.cli.printing import note, print_candidates

_ROWS_IN_TABLE = 50


@click.command("candidates")
@status_option("pending")
@filter_options(f"[default: {_ROWS_IN_TABLE} in a table, otherwise all]")
@format_option
@with_graph
def command(
    graph: "kbcomplete.Graph", limit: int | None, table_format: str, **filters: Any
) -> None:
    """List the candidates, best first.

    \b
    kbc candidates --relation AtLocation --limit 10
    """
    shortened = limit is None and table_format == "table"
    found = kbcomplete.list_candidates(
        graph, limit=_ROWS_IN_TABLE if shortened else limit, **filters
    )
    print_candidates(found, table_format)
    if not found:
        note("No candidate matches. `kbc mine` proposes them.")
    elif shortened and len(found) == _ROWS_IN_TABLE:
        note(f"These are the best {_ROWS_IN_TABLE}; --limit shows more.")
