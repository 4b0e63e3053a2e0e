"""Read and check ConceptNet's assertion files.

Arrow parses every row, and Python handles only the distinct values in each block's columns.
"""

import codecs
from collections import Counter
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
import pyarrow
from pyarrow import compute, csv

from kbcomplete.errors import InputError
from kbcomplete.graph.importing.assertions import Assertions, Provenance
from kbcomplete.graph.importing.subsets import in_dump_layout
from kbcomplete.relations import RELATIONS
from kbcomplete.util.arrays import Array, Mask
from kbcomplete.util.files import LONGEST_LINE, read_blocks
from kbcomplete.util.folders import StrPath
from kbcomplete.util.sequences import prefetch

OTHER_LANGUAGE = "in another language"
EXTERNAL_LINK = "links to other sites (ExternalURL)"
DBPEDIA = "deprecated dbpedia relations"
SELF_LOOP = "from a term to itself"

_FIELDS = ("assertion", "relation", "start", "end", "details")
_RELATIONS = {f"/r/{name}".encode(): number for name, number in RELATIONS.numbers.items()}
_BLOCK_BYTES = 8 << 20
_SKIPPED = -1
_NO_ROW = "expected five tab-separated fields, the second a /r/ relation"


class _Details(msgspec.Struct, gc=False):
    """The fields that are kept from the JSON in a row's last column."""

    weight: float = 1.0
    dataset: str = ""
    license: str = ""
    sources: list[dict[str, str] | str] = []


_DETAILS = msgspec.json.Decoder(_Details)


def read_assertions(path: StrPath, label: str, languages: tuple[str, ...]) -> Assertions:
    """Read and check the whole file, keeping facts with both ends in `languages`."""
    reader = _Reader(languages)
    try:
        for block in prefetch(in_dump_layout(read_blocks(path, label, size=_BLOCK_BYTES), label)):
            reader.read(block)
        reader.finish()
    except _BadLine as error:
        raise InputError(
            f"{label}, line {error.args[0]}: not a ConceptNet assertion ({error.args[1]}). "
            "The file is truncated, or is not in the format of conceptnet-assertions-5.7.0.csv."
        ) from error
    columns, skipped = np.hstack(reader.parts), +reader.skipped
    if not columns.size:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        raise InputError(
            f"{label} has no facts in the language {', '.join(languages)}: "
            + (f"its rows are {reasons}. See --language." if skipped else "it is empty.")
        )
    return Assertions.merging(
        columns, list(reader.uris), list(reader.provenances), skipped, RELATIONS
    )


class _BadLine(Exception):
    """A line is not an assertion. The arguments are the line's number and the cause."""


class _Reader:
    """A parser that collects the facts of a file block by block, numbering URIs and provenances."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._prefixes = [f"/c/{language}/" for language in languages]
        #: One array for each block, laid out like `Assertions.columns`.
        self.parts = [np.empty((4, 0), np.int32)]
        self.uris: dict[str, int] = {}
        self.provenances: dict[Provenance, int] = {}
        self.skipped: Counter[str] = Counter()
        self._lines = 0
        self._last_row: tuple[Any, Array] | None = None

    def read(self, block: bytes) -> None:
        """Add the facts of a block of whole lines, and count the rows that are skipped."""
        rows, lines = self._split(block)
        relations = _map_distinct(rows["relation"], lines, _relation_number)
        if (unknown := np.flatnonzero(relations == _SKIPPED)).size:
            for one in rows["relation"].take(unknown).value_counts().to_pylist():
                self.skipped[_why_unknown(one["values"].strip())] += one["counts"]
        known = relations >= 0
        if (no_concepts := known & ~_both_start(rows, ["/c/"])).any():
            raise _BadLine(
                lines[no_concepts][0], "the third and fourth fields must be /c/ concepts"
            )
        kept = np.flatnonzero(known & _both_start(rows, self._prefixes))
        self.skipped[OTHER_LANGUAGE] += int(known.sum()) - len(kept)

        columns = [relations[kept]]
        for name, number in (
            ("start", self._term),
            ("end", self._term),
            ("details", self._provenance),
        ):
            columns.append(_map_distinct(rows[name].take(kept), lines[kept], number))
        apart = columns[1] != columns[2]
        self.skipped[SELF_LOOP] += len(kept) - int(apart.sum())
        self.parts.append(np.stack(columns)[:, apart])
        if len(lines):
            self._last_row = (rows["details"][-1:], lines[-1:])

    def finish(self) -> None:
        """Check the last row's JSON, since a plain file can be truncated inside a skipped row."""
        if self._last_row:
            _map_distinct(*self._last_row, self._provenance)

    def _split(self, block: bytes) -> tuple[Any, Array]:
        """Return an Arrow table of the rows that are not blank, and their line numbers."""
        if len(block) > LONGEST_LINE:
            number = self._lines + block.count(b"\n", 0, -1) + 1
            raise _BadLine(number, f"it is longer than {LONGEST_LINE >> 20} MB")
        try:
            rows = _parsed(block)
        except pyarrow.ArrowInvalid:
            lines = block.removeprefix(codecs.BOM_UTF8).splitlines()
            for number, line in enumerate(lines, self._lines + 1):
                if line.strip() and line.count(b"\t") != len(_FIELDS) - 1:
                    raise _BadLine(number, _NO_ROW) from None
            rows = _parsed(
                b"".join(line + b"\n" if line.strip() else b"\n" for line in lines) or b"\n"
            )
        numbers = np.arange(len(rows)) + self._lines + 1
        self._lines += len(rows)
        filled = sum(compute.binary_length(column).to_numpy() for column in rows.columns) > 0
        return (rows, numbers) if np.all(filled) else (rows.filter(filled), numbers[filled])

    def _term(self, sense: bytes) -> int:
        """Return a concept's index in `uris`, ignoring its sense: `/c/en/cat/n` is `/c/en/cat`."""
        _, _, language, term, *_ = sense.rstrip().decode().split("/", 4)
        if not term:
            raise ValueError("a concept has no term")
        return self.uris.setdefault(f"/c/{language}/{term}", len(self.uris))

    def _provenance(self, field: bytes) -> int:
        """Parse a row's JSON field, and return its index in `provenances`."""
        if field.startswith(b'"'):
            # pandas and spreadsheets quote the JSON when they save a subset of the file.
            field = field[1:].removesuffix(b'"').replace(b'""', b'"')
        details = _DETAILS.decode(field)
        sources = {
            uri
            for source in details.sources
            for uri in ([source] if isinstance(source, str) else source.values())
        }
        found = Provenance(details.weight, details.dataset, details.license, tuple(sorted(sources)))
        return self.provenances.setdefault(found, len(self.provenances))


def _parsed(block: bytes) -> Any:
    return csv.read_csv(
        pyarrow.BufferReader(block),
        csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=_FIELDS),
        csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(_FIELDS, pyarrow.binary()), include_columns=_FIELDS[1:]
        ),
    )


def _map_distinct(column: Any, lines: Array, number: Callable[[bytes], int]) -> Array:
    """Map an Arrow column to integers, calling `number` only once for each distinct value.

    `lines` has each row's line number, for the error if a value is refused.
    """
    encoded = column.combine_chunks().dictionary_encode()
    indices, numbers = encoded.indices.to_numpy(), []
    try:
        for value in encoded.dictionary.to_numpy(zero_copy_only=False):
            numbers.append(number(value))
    except (ValueError, msgspec.DecodeError) as error:
        raise _BadLine(lines[indices == len(numbers)][0], error) from error
    return np.asarray(np.array(numbers, np.int32)[indices])


def _both_start(rows: Any, prefixes: list[str]) -> Mask:
    """Say for each row whether both of its concepts start with one of `prefixes`."""
    start, end = (
        np.any([compute.starts_with(rows[name], one).to_numpy() for one in prefixes], axis=0)
        for name in ("start", "end")
    )
    return np.asarray(start & end)


def _relation_number(uri: bytes) -> int:
    if not uri.decode().startswith("/r/"):
        raise ValueError(_NO_ROW)
    return _RELATIONS.get(uri.rstrip(), _SKIPPED)


def _why_unknown(relation_uri: bytes) -> str:
    """Return the reason to report for skipping the rows of a relation that is not loaded."""
    if relation_uri == b"/r/ExternalURL":
        return EXTERNAL_LINK
    if relation_uri.startswith(b"/r/dbpedia/"):
        return DBPEDIA
    return f"with the unknown relation {relation_uri.decode()!r}"
