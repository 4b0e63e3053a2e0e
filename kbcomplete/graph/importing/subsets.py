"""Restore the dump's layout to a subset of ConceptNet that pandas or a spreadsheet saved."""

import csv
import itertools
import re
from collections.abc import Iterator

from kbcomplete.errors import InputError
from kbcomplete.util.files import LONGEST_LINE
from kbcomplete.util.progress import log

#: This matches a row up to its relation. The groups are pandas' index, if any, and the delimiter.
_ROW = re.compile(rb'(\d+[,;\t])?"?/a/.*?([,;\t])"?/r/[\w/]+"?\2')
_LINE = re.compile(rb"[^\r\n]+")


def in_dump_layout(blocks: Iterator[bytes], label: str) -> Iterator[bytes]:
    """Yield blocks of whole lines without a header or an index, and with tabs between fields.

    A header becomes a blank line, so that errors give the file's own line numbers.
    """
    first = next(blocks, b"")
    opening = [line[0] for line in itertools.islice(_LINE.finditer(first[:100_000]), 2)]
    if len(opening) == 2 and b"/c/" not in opening[0] and _ROW.match(opening[1]):
        log.info("Passed over the header of %s.", label)
        first = first.replace(opening.pop(0), b"", 1)
    row = _ROW.match(opening[0].removeprefix(b"\xef\xbb\xbf")) if opening else None
    blocks = itertools.chain([first] if first else [], blocks)
    if row and (row[1] or row[2] != b"\t"):
        blocks = (_with_tabs(one, row[2].decode(), bool(row[1]), label) for one in blocks)
    yield from blocks


def _with_tabs(block: bytes, delimiter: str, has_index: bool, label: str) -> bytes:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    # Latin-1 keeps every byte as it is, so text that is not UTF-8 is refused later, with its line.
    lines = (line.decode("latin-1") for line in block.removeprefix(b"\xef\xbb\xbf").splitlines())
    try:
        rows = [cells[has_index:] for cells in csv.reader(lines, delimiter=delimiter)]
    except csv.Error as error:
        raise InputError(f"{label} is not CSV ({error}).") from error
    return "".join("\t".join(cells) + "\n" for cells in rows).encode("latin-1")
