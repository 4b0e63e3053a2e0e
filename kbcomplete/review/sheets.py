"""Import decisions from a CSV of candidates that a reviewer marked in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import candidates_by_key
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict, parse_status
from kbcomplete.graph.history import history
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.relations import RelationSet
from kbcomplete.review.decisions import Outcome, record
from kbcomplete.util.files import read_blocks, text_lines
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import cell_text, printable, unguarded
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import batches

#: The status that each mark means. `x` is left out: it is a tick to some and a cross to others.
_MARKS = {
    **dict.fromkeys(("a", "y", "yes", "1", "1.0", "true", "✓", "✔"), "accepted"),
    **dict.fromkeys(("r", "n", "no", "0", "0.0", "false", "✗", "✘"), "rejected"),
    **dict.fromkeys(("", "s", "skip", "?"), "pending"),
}
_LONGEST_HEADER = 10_000
_UNREADABLE = "\ufffd"
_GARBLED = re.compile(r"[^ -~]|\?")
#: This matches a candidate's key next to a delimiter. Inside a cell, that shows that an unclosed
#: quote has swallowed other rows.
_KEY_CELL = re.compile(r'[,;\t] *"*(k[a-z2-7]{12})\b|\b(k[a-z2-7]{12})"* *[,;\t]', re.IGNORECASE)
_UNCLOSED_QUOTE = (
    'A quote (") opens a cell here and is not closed, so the rows below would be read as its text. '
    'Remove it, or write it as in "6"" nail".'
)


class SheetRow(NamedTuple):
    #: The line on which the row begins.
    line: int
    cells: dict[str, str]
    #: The cells beyond the header's last column.
    surplus: list[str]

    @property
    def key(self) -> str:
        return self.cell("key").lower()

    @property
    def seen(self) -> str:
        """The status that the candidate had when the sheet was written."""
        return (self.cell("decided_at") and parse_status(self.cell("status"))) or "pending"

    @property
    def mark(self) -> str:
        """The reviewer's mark: the decision cell, or else a status typed over `pending`."""
        status = "" if self.cell("decided_at") else self.cell("status")
        return self.cell("decision") or ("" if status.lower() == "pending" else status)

    @property
    def keys_within_cells(self) -> set[str]:
        """The keys inside cells that span several lines, which may belong to swallowed rows."""
        texts = (text for text in [*self.cells.values(), *self.surplus] if "\n" in text)
        return {"".join(found).lower() for text in texts for found in _KEY_CELL.findall(text)}

    def cell(self, column: str) -> str:
        return unguarded(self.cells.get(column, "").strip())


def import_decisions(
    graph: Graph, file: StrPath, *, reviewer: str | None = None, overrule: bool = False
) -> Outcome:
    """Record a sheet's decisions as one batch. Nothing changes until the whole sheet is read.

    An accepted row whose relation was edited, or whose head and tail were swapped, is a correction.
    """
    rows = list(sheet_rows(file))
    relations = require_up_to_date(graph).relations
    keys = {key for row in rows for key in (row.key, *row.keys_within_cells)}
    stored = candidates_by_key(graph, list(keys))
    earlier_notes = _earlier_notes(graph, [row.key for row in rows if row.cell("note")])
    verdicts: dict[str, Verdict] = {}
    unused_lines = []
    for row in rows:
        try:
            note = earlier_notes.get((row.key, row.cell("note")))
            verdict, has_unused_edit = _read_row(row, stored, note, relations)
            first = verdicts.setdefault(row.key, verdict) if verdict else None
            if verdict and first and _meaning(first) != _meaning(verdict):
                raise InputError(f"An earlier row marks {row.key} otherwise.")
        except InputError as error:
            raise InputError(f"{file}, line {row.line}: {error} Nothing was changed.") from error
        if verdict and first and not first["note"]:
            first["note"] = verdict["note"]
        if has_unused_edit:
            unused_lines.append(row.line)
    for fact in (Triple(*one["instead"]) for one in verdicts.values() if "instead" in one):
        if fact.key in verdicts and verdicts[fact.key]["status"] == "rejected":
            raise InputError(
                f"In {file}, one row is corrected to {' '.join(fact)}, and another rejects or "
                "corrects that. Nothing was changed."
            )
    if unused_lines:
        log.warning(
            "%s, line %s%s: a note is kept only with a decision, and an edited fact only if the "
            "row is accepted.",
            *(file, ", ".join(map(str, unused_lines[:10])), " and more" * (len(unused_lines) > 10)),
        )
    made = [
        verdict | Verdict(was=stored[key][1]) if overrule else verdict
        for key, verdict in verdicts.items()
    ]
    return record(graph, made, reviewer, request=[verdicts, overrule], overrule=overrule)


def sheet_rows(file: StrPath) -> Iterator[SheetRow]:
    """Read the rows below a sheet's header. The delimiter may be a comma, a semicolon or a tab."""
    text = "".join(f"{line}\n" for line in text_lines(read_blocks(file, str(file)), str(file)))
    for delimiter in ",;\t":
        lines = io.StringIO(text, newline=None)
        for above, line in enumerate(lines, 1):
            names = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter), [])
            header = [name.strip().lower() for name in names]
            if "key" in header and ("decision" in header or "status" in header):
                return _rows_below(header, above, lines, delimiter, file)
    raise InputError(
        f"{file} has no header with the columns key and decision. Write a sheet with "
        "`kbc export FILE.csv --status pending`, and save it as CSV UTF-8."
    )


def _rows_below(
    header: list[str], above: int, lines: Iterator[str], delimiter: str, file: StrPath
) -> Iterator[SheetRow]:
    reader, line = csv.reader(lines, delimiter=delimiter, strict=True), above + 1
    try:
        for cells in reader:
            named = list(zip(header, cells, strict=False))
            yield SheetRow(line, dict(reversed(named)), cells[len(header) :])
            line = above + reader.line_num + 1
    except csv.Error as error:
        cause = (
            _UNCLOSED_QUOTE
            if "end of data" in str(error) or above + reader.line_num > line
            else f"It is not CSV ({error})."
        )
        raise InputError(f"{file}, line {line}: {cause} Nothing was changed.") from error


def _earlier_notes(graph: Graph, keys: list[str]) -> dict[tuple[str, str], str]:
    """Map each (key, note as a sheet shows it) to the note's original text in the history."""
    decisions = (one for batch in batches(keys) for one in history(graph, batch))
    return {(one.key, cell_text(one.note).strip()): one.note for one in decisions if one.note}


def _read_row(
    row: SheetRow,
    stored: dict[str, tuple[Triple, str]],
    earlier_note: str | None,
    relations: RelationSet,
) -> tuple[Verdict | None, bool]:
    """Return the row's verdict, if any, and whether the row has an edit that no verdict keeps."""
    if row.keys_within_cells & stored.keys():
        raise InputError(_UNCLOSED_QUOTE)
    status = _marked_status(row, stored)
    if row.key not in stored:
        return None, False
    triple, now = stored[row.key]
    has_new_note = bool(row.cell("note")) and earlier_note is None
    if status == "pending" and (row.mark or not row.cell("decided_at")):
        return None, has_new_note or _is_edited(row, triple, relations)
    fact = _fact(row, triple, relations)
    is_edited = fact.key != row.key
    if not row.mark:
        # On a row that is already decided, an edit or a new note counts even without a mark.
        status = row.seen
        is_correction = is_edited and status == "accepted"
        if parse_status(row.cell("status")) != now and not is_correction:
            raise InputError(
                f"The sheet has {row.key} as {row.cell('status')}, and the graph as {now}. Say in "
                "the decision column which is right, or skip."
            )
        if not (is_correction or has_new_note):
            return None, is_edited
    if has_new_note and _UNREADABLE in row.cell("note"):
        raise InputError("The note has letters that cannot be read. Save the file as CSV UTF-8.")
    if any(map(str.strip, row.surplus)):
        raise InputError("The row has more cells than the header. Put quotes around its note.")
    note = earlier_note or row.cell("note") or None
    verdict = Verdict(key=row.key, status=status, was=row.seen, note=note)
    if is_edited and status == "accepted":
        return verdict | Verdict(status="rejected", instead=fact), False
    return verdict, is_edited


def _meaning(verdict: Verdict) -> tuple[str, object]:
    return verdict["status"], verdict.get("instead")


def _marked_status(row: SheetRow, stored: dict[str, tuple[Triple, str]]) -> str:
    """Return the status that the row's mark asks for, which is `pending` if it decides nothing."""
    status = _MARKS.get(row.mark.lower()) or parse_status(row.mark)
    if status is None and row.key not in stored:  # a total, or a remark below the table
        return "pending"
    if status is None:
        raise InputError(f"{row.mark!r} is no decision. Write accept, reject, or nothing.")
    if status != "pending" and row.key not in stored:
        raise InputError(f"No candidate has the key {row.key!r}.")
    return status


def _is_edited(row: SheetRow, stored: Triple, relations: RelationSet) -> bool:
    try:
        return _fact(row, stored, relations).key != row.key
    except InputError:
        return True


def _fact(row: SheetRow, stored: Triple, relations: RelationSet) -> Triple:
    """Return the fact as the row states it. An empty cell keeps the stored candidate's value."""
    relation = (relations.resolve(row.cell("relation") or ()) or [stored.relation])[0]
    for head, tail in ((stored.head, stored.tail), (stored.tail, stored.head)):
        if _reads_as(row.cell("head"), head) and _reads_as(row.cell("tail"), tail):
            return Triple(head, relation, tail).canonical(relations)
    raise InputError(
        f"The key {row.key} is that of {' '.join(stored)}, and the row has other concepts. "
        "A sheet can change the relation, or swap the ends."
    )


def _reads_as(cell: str, name: str) -> bool:
    """Say whether a cell may stand for the concept `name`, as an empty one may.

    Letters outside ASCII are ignored, because spreadsheets garble them or save them as `?`.
    """
    written, shown = " ".join(cell.lower().split()), printable(name)
    return not written or _GARBLED.sub("", written) == _GARBLED.sub("", shown)
