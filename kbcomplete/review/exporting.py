"""Writing candidates to a file, with where they come from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Unpack

from xopen import xopen

from kbcomplete.errors import InputError
from kbcomplete.facts import Candidate
from kbcomplete.files import replacing, writable_file
from kbcomplete.graph.candidates import Filters, Status, candidates_by_key, list_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.runs import list_runs
from kbcomplete.places import StrPath
from kbcomplete.plain_text import as_row
from kbcomplete.queries import cypher
from kbcomplete.review.export_formats import CREDIT, LICENSE, WRITERS, Row
from kbcomplete.review.sheets import sheet_rows
from kbcomplete.sequences import batches

#: The first that fits. ConceptNet's own tab-separated files end in assertions.csv or .csv.gz.
ENDINGS = {
    **dict.fromkeys((".tsv", ".tsv.gz", ".csv.gz", "assertions.csv"), "conceptnet"),
    **dict.fromkeys((".jsonl", ".jsonl.gz", ".ndjson"), "jsonl"),
    ".csv": "csv",
    **dict.fromkeys((".nt", ".nt.gz"), "ntriples"),
}
_STATE_FACTS = ("conceptnet", "ntriples")


def export(
    graph: Graph,
    file: StrPath,
    *,
    format: str | None = None,
    status: Status = "accepted",
    **filters: Unpack[Filters],
) -> int:
    """Write and count the accepted facts, or the candidates of another status.

    `format` is conceptnet, jsonl, csv or ntriples; by default, what the name's ending says.
    """
    path, name = writable_file(file), Path(file).name.lower()
    format = format or next((ENDINGS[one] for one in ENDINGS if name.endswith(one)), None)
    if format not in WRITERS:
        raise InputError(
            f"Cannot tell the format for {file}. End its name in .tsv (ConceptNet's), .jsonl, "
            f".csv or .nt, or give --format {'|'.join(WRITERS)}."
        )
    if format in _STATE_FACTS and status != "accepted":
        raise InputError(
            f"In the {format} format every row is a fact, so it takes accepted ones only."
        )
    candidates = list_candidates(graph, status=status, **filters)
    if path.exists() and format == "csv":
        _keep_marks(graph, file)
    with (
        replacing(path) as scratch,
        xopen(scratch, "wt", format="gz" if name.endswith(".gz") else None, newline="") as text,
    ):
        WRITERS[format](text, _rows(graph, candidates))
    return len(candidates)


def _rows(graph: Graph, candidates: Sequence[Candidate]) -> Iterator[Row]:
    runs = {run.id: {"corpus": run.files, "model": run.model} for run in list_runs(graph)}
    for batch in batches(candidates):
        rows = graph.read(cypher("provenance"), keys=[one.key for one in batch])
        origins = {row["key"]: dict(row.items()) for row in rows}
        for candidate in batch:
            origin = origins[candidate.key]
            yield {
                **as_row(candidate),
                **origin,
                **runs.get(origin["run"], {"corpus": [], "model": None}),
                "license": LICENSE,
                "credit": CREDIT,
            }


def _keep_marks(graph: Graph, file: StrPath) -> None:
    marked = []
    with suppress(InputError):  # it is no sheet of candidates
        marked = [row.key for row in sheet_rows(file) if row.mark]
    if any(status == "pending" for _, status in candidates_by_key(graph, marked).values()):
        raise InputError(
            f"{file} has marks that are not in the graph. Read them with `kbc import-decisions`, "
            "or choose another name."
        )
