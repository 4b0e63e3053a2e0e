"""Export candidates to a file, with their provenance."""

from pathlib import Path
from typing import Literal, Unpack

from xopen import xopen

from kbcomplete.errors import InputError
from kbcomplete.graph.candidates import (
    Filters,
    Status,
    candidates_with_provenance,
)
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import relations_of
from kbcomplete.review.export_formats import CREDIT, WRITERS
from kbcomplete.review.whole_graph import export_all
from kbcomplete.review.workbook import MOST_ROWS, write_workbook
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.plain_text import as_row

#: The first ending that fits a file's name gives its format. ConceptNet's own files end in
#: assertions.csv or .csv.gz, although they are tab-separated.
ENDINGS = {
    **dict.fromkeys((".tsv", ".tsv.gz", ".csv.gz", "assertions.csv"), "conceptnet"),
    **dict.fromkeys((".jsonl", ".jsonl.gz", ".ndjson"), "jsonl"),
    ".csv": "csv",
    ".xlsx": "xlsx",
    **dict.fromkeys((".nt", ".nt.gz"), "ntriples"),
}
_FORMATS = list(dict.fromkeys(ENDINGS.values()))
#: These formats state every row as a fact, so they take only accepted candidates.
_STATE_FACTS = ("conceptnet", "ntriples")


def export(
    graph: Graph,
    file: StrPath,
    *,
    format: str | None = None,
    status: Status = "accepted",
    all: bool = False,
    force: bool = False,
    **filters: Unpack[Filters],
) -> int:
    """Write the accepted facts, or the candidates of another status, and return their number.

    `format` is conceptnet, jsonl, csv, xlsx or ntriples. By default, the ending of the file's name
    decides. An existing file is replaced only if it is an unchanged export in that format, or with
    `force`. With `all`, every fact of the graph is written as csv, tsv or jsonl, for `load`.
    """
    if all:
        if status != "accepted" or any(value is not None for value in filters.values()):
            raise InputError("--all writes every fact, so it takes no status and no filter.")
        return export_all(graph, file, format, force=force)
    name = Path(file).name.lower()
    format = format or next((ENDINGS[one] for one in ENDINGS if name.endswith(one)), None)
    if format not in _FORMATS:
        raise InputError(
            f"Cannot tell the format for {file}. End its name in .tsv (ConceptNet's), .jsonl, "
            f".csv, .xlsx or .nt, or give --format {'|'.join(_FORMATS)}."
        )
    if format in _STATE_FACTS and status != "accepted":
        raise InputError(
            f"In the {format} format every row is a fact, so it takes accepted ones only."
        )
    output = Output(file, f"export {format}", force=force)
    found = candidates_with_provenance(graph, status, filters)
    rows = (
        as_row(candidate) | origin | {"credit": CREDIT if origin["license"] else ""}
        for candidate, origin in found
    )
    relations = relations_of(graph)
    if format == "xlsx" and len(found) > MOST_ROWS:
        raise InputError(f"A workbook holds {MOST_ROWS:,} rows. Narrow the export, or write CSV.")
    with output.writing() as draft:
        if format == "xlsx":
            write_workbook(draft, rows)
        else:
            compression: Literal["gz"] | None = "gz" if name.endswith(".gz") else None
            with xopen(draft, "wt", format=compression, newline="") as text:
                WRITERS[str(format)](text, rows, relations)
    return len(found)
