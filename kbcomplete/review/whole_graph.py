"""Write every fact of the graph as a table that `load` reads back."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import neo4j
from xopen import xopen

from kbcomplete.errors import InputError
from kbcomplete.graph.concepts import described_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.facts import Fact, all_facts, end_text
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.relations import Relation, RelationSet
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.plain_text import write_csv

_FORMATS = ("csv", "tsv", "jsonl")
_OF_ENDS = ("head_id", "head_description", "tail_id", "tail_description")


def export_all(graph: Graph, file: StrPath, format: str | None, *, force: bool) -> int:
    """Write a row for each fact, as of one moment, and return their number."""
    name = Path(file).name.lower()
    format = format or Path(name.removesuffix(".gz")).suffix[1:].replace("ndjson", "jsonl")
    if format not in _FORMATS:
        raise InputError(
            f"Cannot write the whole graph to {file}. End its name in .csv, .tsv or .jsonl."
        )
    output = Output(file, f"export all {format}", force=force)
    relations = require_up_to_date(graph).relations
    described = {end_text(uri): details for uri, details in described_concepts(graph).items()}
    # What a load would not work out by itself gets further columns.
    is_changed = any(one != Relation.named_by_user(one.name) for one in relations.own)
    columns = [*Fact._fields, *("wording", "symmetric") * is_changed, *_OF_ENDS * bool(described)]

    def write(work: neo4j.ManagedTransaction) -> int:
        count = 0

        def rows() -> Iterator[dict[str, Any]]:
            nonlocal count
            for fact in all_facts(graph, work):
                count += 1
                details = [one for end in fact[:3:2] for one in described.get(end, (None, None))]
                cells = [*fact, *_settings(fact, relations) * is_changed, *details]
                yield dict(zip(columns, cells, strict=False))

        compression: Literal["gz"] | None = "gz" if name.endswith(".gz") else None
        with xopen(draft, "wt", format=compression, newline="") as text:
            if format == "jsonl":
                text.writelines(json.dumps(row) + "\n" for row in rows())
            else:
                text.write("\ufeff" * (format == "csv"))  # Excel needs this mark to read UTF-8.
                write_csv(text, columns, rows(), "," if format == "csv" else "\t")
        return count

    with output.writing() as draft:
        return graph.read_between_decisions(write)


def _settings(fact: Fact, relations: RelationSet) -> list[object]:
    """Return the wording and the symmetry of a fact's relation, unless a user's Cypher made it."""
    if fact.relation not in relations.numbers:
        return [None, None]
    relation = relations.named(fact.relation)
    return [relation.wording, relation.symmetric]
