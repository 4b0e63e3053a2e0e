"""Rank held-out triples against the loaded graph, as work on link prediction does."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from kbcomplete.corpus.triple_tables import TripleRow, TripleSource, read_triples, source_label
from kbcomplete.errors import InputError
from kbcomplete.features.inputs import graph_inputs
from kbcomplete.graph.concepts import uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.ranking.fact_graph import FactGraph, edges_of, read_fact_graph
from kbcomplete.ranking.ranks import filtered_ranks
from kbcomplete.ranking.training import hold_out, trained_ranker
from kbcomplete.relations import RelationSet
from kbcomplete.settings import ModelOptions, ModelSettings
from kbcomplete.util.arrays import Array
from kbcomplete.util.progress import log

_UNKNOWN = -1


@dataclass(frozen=True)
class RankingResult:
    """The figures for a test table, or for one relation's rows. Each row is asked both ways."""

    relation: str
    triples: int
    #: The mean reciprocal rank, and the shares of answers within these ranks.
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float
    #: The share of answers that were not on their query's shortlist. They count as 0 in the others.
    missed: float


def evaluate_ranking(
    graph: Graph,
    test: TripleSource,
    valid: TripleSource | None = None,
    **options: Unpack[ModelOptions],
) -> list[RankingResult]:
    """Train on the graph, and rank each `test` triple's tail and head among all concepts.

    Other answers that the graph, `valid` or `test` has are filtered out. `valid` decides when
    training stops; without it, some of the graph's facts do. The first row covers all relations.
    """
    settings = ModelSettings.for_ranking(options)
    sources = [test] if valid is None else [test, valid]
    tables = list(map(_whole_rows, sources))
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    ends = list({end: None for rows in tables for row in rows for end in row.triple[::2]})
    uri_of = dict(zip(ends, uris_meant(graph, ends), strict=True))
    known = read_fact_graph(graph, inputs.relations, list(uri_of.values()))
    tested, *validated = (_numbered(rows, uri_of, known) for rows in tables)
    for facts, source in zip([tested, *validated], sources, strict=True):
        _require_held_out(facts, known, source_label(source))

    visible, held_out = hold_out(known, settings.seed)
    if validated:
        visible, held_out = known, validated[0][validated[0][:, 1] != _UNKNOWN]
    with tempfile.TemporaryDirectory() as checkpoints:
        ranker = trained_ranker(inputs, visible, held_out, Path(checkpoints))
    is_asked = tested[:, 1] != _UNKNOWN
    everything = known.with_facts(np.vstack([known.facts, held_out, tested[is_asked]]))
    ranks = np.full((2, len(tested)), np.inf)
    ranks[:, is_asked] = filtered_ranks(
        ranker.scorer(known), edges_of(tested[is_asked]), everything
    ).reshape(2, -1)
    numbers, counts = np.unique(tested[is_asked, 1], return_counts=True)
    return [_measured("all", ranks)] + [
        _measured(known.relations[number].name, ranks[:, tested[:, 1] == number])
        for number in numbers[np.argsort(-counts, kind="stable")]
    ]


def _whole_rows(source: TripleSource) -> list[TripleRow]:
    rows = read_triples(source)
    if empty := [row.place for row in rows if not all(row.triple)]:
        raise InputError(f"{source_label(source)}, {empty[0]}: a cell is empty.")
    return rows


def _numbered(rows: Sequence[TripleRow], uri_of: Mapping[str, str], graph: FactGraph) -> Array:
    """Return [rows, 3] like `FactGraph.facts`. A relation that has no facts is _UNKNOWN."""
    node_of = {uri: node for node, uri in enumerate(graph.uris)}
    numbers = {
        name: _number(name, graph.relations) for name in {row.triple.relation for row in rows}
    }
    triples = (row.triple for row in rows)
    facts = [
        (node_of[uri_of[head]], numbers[relation], node_of[uri_of[tail]])
        for head, relation, tail in triples
    ]
    return np.array(facts, np.int64).reshape(-1, 3)


def _number(name: str, relations: RelationSet) -> int:
    try:
        return relations.number_of(name)
    except InputError:
        log.warning(
            "The graph has no fact of the relation %r, so its triples count as missed.", name
        )
        return _UNKNOWN


def _require_held_out(facts: Array, graph: FactGraph, label: str) -> None:
    """Refuse a table that the graph cannot be asked about, and warn of triples that it has."""
    facts = facts[facts[:, 1] != _UNKNOWN]
    if not len(facts):
        raise InputError(f"{label} has no triple of a relation that the graph has facts of.")
    queries, nodes = graph.known(facts[:, 0], 2 * facts[:, 1] + 1)
    if count := int((facts[queries, 2] == nodes).sum()):
        log.warning(
            "%s of the triples in %s are in the graph, so they are not held out.",
            f"{count:,}",
            label,
        )


def _measured(relation: str, ranks: Array) -> RankingResult:
    shares = (1 / ranks, ranks <= 1, ranks <= 3, ranks <= 10, np.isinf(ranks))
    return RankingResult(relation, ranks.shape[1], *(float(one.mean()) for one in shares))
