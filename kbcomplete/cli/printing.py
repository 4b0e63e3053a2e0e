"""Print tables on standard output, and notes on standard error."""

import json
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import click

import kbcomplete
from kbcomplete.facts import Candidate
from kbcomplete.util.plain_text import as_row, cell_text, printable, write_csv

Row = Mapping[str, Any]

_NARROWEST_WRAP, _ROWS_IN_TABLE = 40, 20


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def print_rows(
    columns: Sequence[str], rows: Iterable[Row], table_format: str, decimals: int | None = None
) -> None:
    if table_format == "jsonl":
        sys.stdout.writelines(
            json.dumps({name: row[name] for name in columns}, default=as_row) + "\n" for row in rows
        )
    elif table_format == "csv":
        write_csv(sys.stdout, columns, rows)
    else:
        _print_table(columns, rows, decimals)


def print_records(
    records: Sequence[Any], table_format: str, kind: Any = None, decimals: int | None = None
) -> None:
    """Print dataclass instances, with a column for each field.

    `kind` is their dataclass, and is needed if `records` may be empty. `decimals` applies only to
    the `table` format.
    """
    columns = [field.name for field in fields(kind or records[0])]
    print_rows(columns, map(as_row, records), table_format, decimals)


def print_candidates(candidates: Iterable[Candidate], table_format: str) -> None:
    columns = [field.name for field in fields(Candidate)]
    rows: Iterable[dict[str, Any]] = map(as_row, candidates)
    if table_format == "table":
        columns, rows = (
            [*columns[: columns.index("evidence")], "basis", "evidence"],
            map(_at_a_glance, rows),
        )
    print_rows(columns, rows, table_format)


def print_queue(candidates: Sequence[Candidate], table_format: str) -> None:
    """Print a run's candidates. A table has only the best."""
    print_candidates(
        candidates[:_ROWS_IN_TABLE] if table_format == "table" else candidates, table_format
    )


def print_load(report: "kbcomplete.LoadReport") -> None:
    way = "Neo4j's importer" if report.method == "importer" else "Bolt"
    lines = [
        f"Loaded {report.facts:,} facts ({report.new_facts:,} new) about {report.concepts:,} "
        f"concepts from the {report.rows:,} rows of {report.source}, through {way}.",
        *(f"Skipped {count:,} rows: {reason}." for reason, count in report.skipped.items()),
    ]
    if added := report.new_relations:
        names = textwrap.shorten(", ".join(added), 300, placeholder=" ...")
        lines.append(f"Created {len(added):,} relations, which `kbc relations` shows: {names}")
    click.echo(printable("\n".join(lines)))


def _at_a_glance(row: dict[str, Any]) -> dict[str, Any]:
    """Adapt a candidate's row for a table: mark new concepts, and keep one text of evidence."""
    new = {end: f"{row[end]} (new)" for end in ("head", "tail") if row[end] in row["proposed"]}
    return row | new | {"evidence": (row["evidence"] or [])[:1]}


def same_graph(command: str) -> str:
    """Return a command line for `command`, with the running command's --home and --uri."""
    options = click.get_current_context().params
    given = [
        part
        for name in ("home", "uri")
        if options.get(name)
        for part in (f"--{name}", options[name])
    ]
    return shlex.join(["kbc", command, *given])


def _number(value: float, decimals: int | None) -> str:
    if decimals is not None:
        return f"{value:.{decimals}f}"
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def _print_table(columns: Sequence[str], rows: Iterable[Row], decimals: int | None) -> None:
    """Print aligned columns. On a terminal the last one wraps, or takes a line of its own."""
    cells = [list(columns)] + [
        [
            _number(row[name], decimals) if isinstance(row[name], float) else cell_text(row[name])
            for name in columns
        ]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    indent = sum(widths[:-1]) + 2 * len(widths[:-1])
    room = shutil.get_terminal_size().columns - indent
    for number, (*first, last) in enumerate(cells):
        start = "".join(cell.ljust(width + 2) for cell, width in zip(first, widths, strict=False))
        if sys.stdout.isatty() and room >= _NARROWEST_WRAP:
            last = f"\n{' ' * indent}".join(textwrap.wrap(last, room))
        elif sys.stdout.isatty() and len(last) > room:
            start, last = start.rstrip(), click.style(f"\n    {last}", dim=True)
        click.secho((start + last).rstrip(), bold=not number or None)
