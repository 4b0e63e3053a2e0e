"""Load a user's own table of facts, with any relations, alone or on top of other loads."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kbcomplete.corpus.triple_tables import (
    Naming,
    TripleRow,
    TripleSource,
    cell,
    read_names,
    read_triples,
    source_label,
)
from kbcomplete.errors import InputError
from kbcomplete.facts import ENGLISH_PREFIX, checked_name, concept_uri, uri_as_typed
from kbcomplete.graph.concepts import external_ids, uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.importing.assertions import Assertions, Provenance
from kbcomplete.graph.importing.conceptnet import SELF_LOOP
from kbcomplete.graph.importing.loading import LoadReport, Table, load_assertions
from kbcomplete.graph.origins import SEPARATOR, dataset_of
from kbcomplete.graph.schema import relations_of
from kbcomplete.relations import Relation, RelationSet, checked_text
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import file_name


def load(
    graph: Graph,
    triples: TripleSource,
    *,
    names: StrPath | None = None,
    source: str | None = None,
    share_database: bool = False,
) -> LoadReport:
    """Load a table of head, relation and tail, with an optional weight and source for each row.

    `triples` is a file's path, a pandas DataFrame, or an iterable of mappings or triples. `names`
    is a table of id, name and description, for ends that are ids. `source` is the name by which
    `unload` knows these facts, by default the file's. Nothing is written until all is checked.
    """
    rows, label = read_triples(triples), source_label(triples)
    name = table_name(triples) if source is None else checked_text(source, "source")
    naming = read_names(names) if names else {}
    relations = _with_settings(relations_of(graph), rows, label)
    ends = list({end: None for row in rows for end in row.triple[::2]} | dict.fromkeys(naming))
    uri_of = dict(zip(ends, _uris(graph, ends, naming), strict=True))

    uris: dict[str, int] = {}
    provenances: dict[Provenance, int] = {}
    columns, skipped = [], Counter[str]()
    for row in rows:
        try:
            head, tail = (
                uris.setdefault(uri_of[checked_name(end)], len(uris)) for end in row.triple[::2]
            )
            origin = _provenance(row, name)
        except InputError as error:
            raise InputError(f"{label}, {row.place}: {error}") from error
        if head == tail:
            skipped[SELF_LOOP] += 1
        else:
            number = relations.number_of(row.triple.relation)
            columns.append((number, head, tail, provenances.setdefault(origin, len(provenances))))
    if not columns:
        raise InputError(f"{label} has no fact between two different concepts.")
    assertions = Assertions.merging(
        np.array(columns, np.int32).T, list(uris), list(provenances), skipped, relations
    )
    described = _described_in(rows, uri_of) | {
        uri_of[end]: (end, naming[end].description) for end in ends if end in naming
    }
    datasets = sorted({one for origin in provenances for one in (origin.dataset, *origin.datasets)})
    return load_assertions(
        graph, assertions, name, Table(datasets, described), share_database=share_database
    )


def table_name(triples: TripleSource) -> str:
    """Return the name under which a table's facts or its run are recorded."""
    if not isinstance(triples, str | os.PathLike):
        return "table"
    return "standard input" if triples == "-" else file_name(triples)


def _with_settings(known: RelationSet, rows: Sequence[TripleRow], label: str) -> RelationSet:
    """Add the table's new relations, the commonest first, with any wording and symmetry."""
    first_rows = {row.triple.relation: row for row in reversed(rows)}
    for relation, row in reversed(first_rows.items()):
        try:
            Relation.named_by_user(relation)
        except InputError as error:
            raise InputError(f"{label}, {row.place}: {error}") from error
    counts = Counter(row.triple.relation for row in rows)
    relations = known.extended(relation for relation, _ in counts.most_common())
    changed = list(relations)
    for relation, row in first_rows.items():
        if (number := relations.number_of(relation)) >= len(known):
            wording = checked_text(cell(row, "wording") or changed[number].wording, "wording")
            is_symmetric = cell(row, "symmetric").lower() in ("true", "yes", "1")
            changed[number] = replace(changed[number], wording=wording, symmetric=is_symmetric)
    return RelationSet(changed)


def _uris(graph: Graph, ends: Sequence[str], naming: Mapping[str, Naming]) -> list[str]:
    """Return the URI for each end. An id whose name is not its alone gets both: `bank (17)`."""
    named = {end: uri_as_typed(one.name) for end, one in naming.items()}
    sharing = Counter(named.values())
    stored = external_ids(graph, list(named), list(named.values()))
    taken = set(stored.values())

    def uri(end: str) -> str:
        is_shared = sharing[named[end]] > 1 or named[end] in taken
        own = concept_uri(f"{named[end].removeprefix(ENGLISH_PREFIX)} ({end})")
        return stored.get(end, own if is_shared else named[end])

    meant = iter(uris_meant(graph, [end for end in ends if end not in named]))
    return [uri(end) if end in named else next(meant) for end in ends]


def _provenance(row: TripleRow, file: str) -> Provenance:
    weight, license = _weight(cell(row, "weight") or "1"), cell(row, "license", "licence")
    sources = dict.fromkeys(cell(row, "source").split(SEPARATOR))
    datasets = tuple(dataset_of(file, source) for source in sources)
    lists: Any = ((weight,) * len(datasets), datasets, (license,) * len(datasets))
    return Provenance(weight, datasets[0], license, (), *(lists if len(datasets) > 1 else ()))


def _weight(text: str) -> float:
    try:
        if math.isfinite(weight := float(text.replace(",", "."))):
            return weight
    except ValueError:
        pass
    raise InputError(f"The weight {text[:50]!r} is no number.")


def _described_in(
    rows: Sequence[TripleRow], uri_of: Mapping[str, str]
) -> dict[str, tuple[str, str]]:
    """Return, by URI, the ids and descriptions in the columns that `export` adds for them."""
    found = (
        (uri_of[end], (cell(row, f"{side}id"), cell(row, f"{side}description")))
        for row in rows
        if "headdescription" in row.cells
        for side, end in zip(("head", "tail"), row.triple[::2], strict=True)
    )
    return {uri: details for uri, details in found if any(details)}
