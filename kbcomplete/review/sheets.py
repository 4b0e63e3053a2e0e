"""Reading decisions from a CSV of candidates that was marked in a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple, relation_names
from kbcomplete.files import read_blocks
from kbcomplete.graph.candidates import candidates_by_key
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict, status_meant
from kbcomplete.graph.schema import require_loaded
from kbcomplete.places import StrPath
from kbcomplete.plain_text import printable, unguarded
from kbcomplete.review.decisions import Outcome, record

#: Not x, which is a tick to some and a cross to others.
_MARKS = {
    **dict.fromkeys(("a", "y", "yes", "1", "1.0", "true", "✓", "✔"), "accepted"),
    **dict.fromkeys(("r", "n", "no", "0", "0.0", "false", "✗", "✘"), "rejected"),
    **dict.fromkeys(("", "s", "skip", "?"), "pending"),
}
_UNREADABLE = "\ufffd"


class SheetRow(NamedTuple):
    line: int
    cells: dict[str, str]

    @property
    def key(self) -> str:
        return self.cell("key").lower()

    @property
    def mark(self) -> str:
        """The decision column, or else a status that was typed over `pending`."""
        status = "" if self.cell("decided_at") else self.cell("status")
        return self.cell("decision") or ("" if status.lower() == "pending" else status)

    def cell(self, column: str) -> str:
        return unguarded(self.cells.get(column, "").strip())


def import_decisions(
    graph: Graph, file: StrPath, *, reviewer: str | None = None, overrule: bool = False
) -> Outcome:
    """Make a sheet's decisions, as one batch. Nothing is changed until all of it has been read.

    An accepted row whose relation was edited, or whose ends were swapped, is a correction.
    """
    rows = [row for row in sheet_rows(file) if row.mark or row.cell("decided_at")]
    require_loaded(graph)
    stored = candidates_by_key(graph, list({row.key for row in rows}))
    verdicts: dict[str, Verdict] = {}
    corrections: dict[str, Triple] = {}
    meant: dict[str, tuple[str, Triple]] = {}
    for row in rows:
        try:
            if (status := _status(row, stored)) == "pending":
                continue
            triple, now = stored[row.key]
            stated = _fact(row, triple)
            fact = stated if status == "accepted" else triple
            if meant.setdefault(row.key, (status, fact)) != (status, fact):
                raise InputError(f"An earlier row marks {row.key} otherwise.")
            if _UNREADABLE in row.cell("note"):
                raise InputError("The note is not UTF-8 text. Save the file as CSV UTF-8.")
        except InputError as error:
            raise InputError(f"{file}, line {row.line}: {error} Nothing was changed.") from error
        if fact.key != row.key:
            corrections[row.key], status = fact, "rejected"
        # The status column says what the reviewer saw, and so may knowingly change.
        seen = status_meant(row.cell("status")) if row.cell("decided_at") else None
        was = now if overrule else seen or "pending"
        verdicts[row.key] = Verdict(
            key=row.key, status=status, was=was, note=row.cell("note") or None
        )
    return record(graph, list(verdicts.values()), reviewer, corrections)


def sheet_rows(file: StrPath) -> Iterator[SheetRow]:
    # Spreadsheets save in many code pages. Only a note could suffer, and that is checked.
    text = b"".join(read_blocks(file, str(file))).decode("utf-8-sig", "replace")
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
        try:
            headers = ([cell.strip().lower() for cell in cells] for cells in reader)
            if header := next(filter(_is_header, headers), None):
                for cells in reader:
                    named = list(zip(header, cells, strict=False))
                    yield SheetRow(reader.line_num, dict(reversed(named)))
                return
        except csv.Error as error:
            raise InputError(f"{file}, line {reader.line_num}: not CSV ({error}).") from error
    raise InputError(
        f"{file} has no header with the columns key and decision. Write a sheet with "
        "`kbc export FILE.csv --status pending`, and save it as CSV UTF-8."
    )


def _is_header(names: list[str]) -> bool:
    return "key" in names and ("decision" in names or "status" in names)


def _status(row: SheetRow, stored: dict[str, tuple[Triple, str]]) -> str:
    if not row.mark:
        if row.key in stored and status_meant(row.cell("status")) != stored[row.key][1]:
            raise InputError(
                f"The sheet has {row.key} as {row.cell('status')}, and the graph as "
                f"{stored[row.key][1]}. Say in the decision column which is right, or skip."
            )
        return "pending"
    status = _MARKS.get(row.mark.lower()) or status_meant(row.mark)
    if status is None and row.key not in stored:  # a total, or a remark below the table
        return "pending"
    if status is None:
        raise InputError(f"{row.mark!r} is no decision. Write accept, reject, or nothing.")
    if status != "pending" and row.key not in stored:
        raise InputError(f"No candidate has the key {row.key!r}.")
    return status


def _fact(row: SheetRow, stored: Triple) -> Triple:
    """The fact as the row states it. An empty cell stands for what the key names."""
    relation = (relation_names(row.cell("relation") or ()) or [stored.relation])[0]
    for head, tail in ((stored.head, stored.tail), (stored.tail, stored.head)):
        if _reads_as(row.cell("head"), head) and _reads_as(row.cell("tail"), tail):
            return Triple(head, relation, tail)
    raise InputError(
        f"The key {row.key} is that of {' '.join(stored)}, and the row has other concepts. "
        "A sheet can change the relation, or swap the ends."
    )


def _reads_as(cell: str, name: str) -> bool:
    return _UNREADABLE in cell or " ".join(cell.lower().split()) in ("", printable(name))
