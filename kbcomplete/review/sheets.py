"""Import decisions from a sheet of candidates that a reviewer marked in a spreadsheet."""

import re
from collections.abc import Callable
from functools import partial

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import candidates_by_key
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict, parse_status
from kbcomplete.graph.history import history
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.relations import RelationSet
from kbcomplete.review.decisions import Outcome, concept_typed, record
from kbcomplete.review.sheet_rows import UNCLOSED_QUOTE, SheetRow, sheet_rows
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import cell_text, printable
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import batches

#: The status that each mark means. `x` is left out: it is a tick to some and a cross to others.
_MARKS = {
    **dict.fromkeys(("a", "y", "yes", "1", "1.0", "true", "✓", "✔"), "accepted"),
    **dict.fromkeys(("r", "n", "no", "0", "0.0", "false", "✗", "✘"), "rejected"),
    **dict.fromkeys(("true but redundant", "duplicate", "known"), "redundant"),
    **dict.fromkeys(("", "s", "skip", "?"), "pending"),
}
_UNREADABLE = "\ufffd"
_LOST_LETTER = re.compile(f"[?{_UNREADABLE}]")
_GARBLED = re.compile(r"[^ -~]|\?")


def import_decisions(
    graph: Graph, file: StrPath, *, reviewer: str | None = None, overrule: bool = False
) -> Outcome:
    """Record a sheet's decisions as one batch. Nothing changes until the whole sheet is read.

    An accepted row with another relation, head or tail, or with the two swapped, is a correction.
    """
    rows = list(sheet_rows(file))
    relations = require_up_to_date(graph).relations
    keys = {key for row in rows for key in (row.key, *row.keys_within_cells)}
    stored = candidates_by_key(graph, list(keys))
    earlier_notes = _earlier_notes(graph, [row.key for row in rows if row.cell("note")])
    read_fact = partial(_fact, graph, relations, stored)
    verdicts: dict[str, Verdict] = {}
    unused_lines = []
    for row in rows:
        try:
            note = earlier_notes.get((row.key, row.cell("note")))
            verdict, has_unused_edit = _read_row(row, stored, note, read_fact)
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


def _earlier_notes(graph: Graph, keys: list[str]) -> dict[tuple[str, str], str]:
    """Map each (key, note as a sheet shows it) to the note's original text in the history."""
    decisions = (one for batch in batches(keys) for one in history(graph, batch))
    return {(one.key, cell_text(one.note).strip()): one.note for one in decisions if one.note}


def _read_row(
    row: SheetRow,
    stored: dict[str, tuple[Triple, str]],
    earlier_note: str | None,
    read_fact: Callable[[SheetRow], Triple],
) -> tuple[Verdict | None, bool]:
    """Return the row's verdict, if any, and whether the row has an edit that no verdict keeps."""
    if row.keys_within_cells & stored.keys():
        raise InputError(UNCLOSED_QUOTE)
    status = _marked_status(row, stored)
    if row.key not in stored:
        return None, False
    _, now = stored[row.key]
    has_new_note = bool(row.cell("note")) and earlier_note is None
    if status == "pending" and (row.mark or not row.cell("decided_at")):
        return None, has_new_note or _is_edited(row, read_fact)
    fact = read_fact(row)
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
        raise InputError(
            f"{row.mark!r} is no decision. Write accept, reject, redundant, or nothing."
        )
    if status != "pending" and row.key not in stored:
        raise InputError(f"No candidate has the key {row.key!r}.")
    return status


def _is_edited(row: SheetRow, read_fact: Callable[[SheetRow], Triple]) -> bool:
    try:
        return read_fact(row).key != row.key
    except InputError:
        return True


def _fact(
    graph: Graph, relations: RelationSet, stored: dict[str, tuple[Triple, str]], row: SheetRow
) -> Triple:
    """Return the fact as the row states it. An empty cell keeps the stored candidate's value."""
    old, _ = stored[row.key]
    relation = (relations.resolve(row.cell("relation") or ()) or [old.relation])[0]
    cells = (row.cell("head"), row.cell("tail"))
    for head, tail in (old[::2], old[::-2]):
        if _reads_as(cells[0], head) and _reads_as(cells[1], tail):
            return Triple(head, relation, tail).canonical(relations)
    keeps = [_reads_as(cell, name) for cell, name in zip(cells, old[::2], strict=True)]
    changed = keeps.index(False)
    # A spreadsheet turns some names into numbers and dates, and loses letters that are not ASCII.
    is_mangled = any(map(str.isdigit, old[2 * changed])) or _LOST_LETTER.search(cells[changed])
    if any(keeps) and not is_mangled:
        ends = list(old[::2])
        ends[changed] = concept_typed(graph, cells[changed])
        fact = Triple(ends[0], relation, ends[1]).canonical(relations)
        # Another row's fact under this key means that the key column was not sorted with the rest.
        if fact.head != fact.tail and (fact.key == row.key or fact.key not in stored):
            return fact
    raise InputError(
        f"The key {row.key} is that of {' '.join(old)}, and the row has other concepts. A sheet "
        "can change the relation, swap the ends, or change one end to give a fact that it lacks."
    )


def _reads_as(cell: str, name: str) -> bool:
    """Say whether a cell may stand for the concept `name`, as an empty one may.

    Letters outside ASCII are ignored, because spreadsheets garble them or save them as `?`.
    """
    written, shown = " ".join(cell.lower().split()), printable(name)
    return not written or _GARBLED.sub("", written) == _GARBLED.sub("", shown)
