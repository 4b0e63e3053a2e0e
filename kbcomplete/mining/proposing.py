"""Implements `propose`, which queues triples from elsewhere for review, with their evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Unpack

from kbcomplete.corpus.own_facts import table_name
from kbcomplete.corpus.triple_tables import (
    TripleRow,
    TripleSource,
    cells,
    read_triples,
    source_label,
)
from kbcomplete.errors import InputError
from kbcomplete.facts import (
    GIVEN,
    Candidate,
    EvidenceSource,
    Triple,
    checked_name,
    triple_between,
)
from kbcomplete.features.inputs import graph_inputs
from kbcomplete.graph.candidates import candidates_with_keys
from kbcomplete.graph.concepts import uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.own_relations import add_relations
from kbcomplete.graph.runs import MOST_EVIDENCE, Edge
from kbcomplete.graph.schema import open_for_edits, require_up_to_date
from kbcomplete.judge.judge import open_judge
from kbcomplete.mining.scoring import opinions_as_spelled
from kbcomplete.mining.write_back import write_run
from kbcomplete.relations import Relation, RelationSet
from kbcomplete.settings import ModelOptions, ModelSettings
from kbcomplete.training.store import name_for
from kbcomplete.util.folders import StrPath

_LONGEST_EVIDENCE = 2000


@dataclass(frozen=True)
class ProposalResult:
    #: The table's triples that are now pending, best first.
    candidates: list[Candidate]
    #: How many of them the graph gained.
    added: int
    #: How many rows gave no candidate, by reason.
    skipped: dict[str, int]
    #: The run's id: None if there is no candidate.
    run: str | None


def propose(
    graph: Graph,
    triples: TripleSource,
    *,
    min_confidence: float = 0.0,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> ProposalResult:
    """Score a table's triples as `score` does, and queue those that are neither known nor decided.

    A column `evidence` is kept with each candidate. Relations that the graph lacks are created.
    """
    if not 0 <= min_confidence <= 1:
        raise InputError("min_confidence must be between 0 and 1.")
    settings, rows, name = ModelSettings.of(options), read_triples(triples), table_name(triples)
    relations, skipped = require_up_to_date(graph).relations, Counter[str]()
    rows_of = _by_triple(graph, rows, relations, skipped, source_label(triples))
    open_for_edits(graph)
    add_relations(graph, (triple.relation for triple in rows_of))
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    judged_by = open_judge(judge, inputs.device)
    opinions = opinions_as_spelled(list(rows_of), inputs, judged_by)

    edges = []
    for triple, chance, score, verdict, is_known in zip(
        rows_of, *(one.tolist() for one in opinions), strict=True
    ):
        if is_known or chance < min_confidence:
            skipped["known already" if is_known else "below the least confidence"] += 1
            continue
        quotes = _quotes(rows_of[triple], name)
        evidence, sources = list(quotes), list(quotes.values())
        edges.append(Edge(triple, chance, score, 0, 0, [], evidence, [], verdict, chance, sources))
    about = {"files": [name], "model": "", "judge": judged_by and judged_by.name}
    run = name_for([GIVEN, about, settings, [(one.triple, one.evidence) for one in edges]])
    pending, added = write_run(inputs.graph, inputs.state, run, about, edges, GIVEN)
    skipped["decided already"] = len(edges) - len(pending)
    found = candidates_with_keys(graph, [triple.key for triple in pending])
    found.sort(key=lambda one: -one.confidence)
    return ProposalResult(found, added, dict(+skipped), run if found else None)


def _by_triple(
    graph: Graph, rows: Sequence[TripleRow], known: RelationSet, skipped: Counter[str], label: str
) -> Mapping[Triple, list[TripleRow]]:
    """Group the rows by their triple as the graph spells it, and count those that are left out."""
    whole = [row for row in rows if all(row.triple)]
    skipped["with an empty cell"] = len(rows) - len(whole)
    for row in whole:
        try:
            checked_name(row.triple.head), checked_name(row.triple.tail)
            Relation.named_by_user(row.triple.relation)
        except InputError as error:
            raise InputError(f"{label}, {row.place}: {error}") from error
    relations = known.extended(row.triple.relation for row in whole)
    ends = list({end: None for row in whole for end in row.triple[::2]})
    uri_of = dict(zip(ends, uris_meant(graph, ends), strict=True))
    rows_of: dict[Triple, list[TripleRow]] = {}
    for row in whole:
        head, tail = (uri_of[end] for end in row.triple[::2])
        if not (triple := triple_between(head, row.triple.relation, tail, relations)):
            skipped["without two different English concepts"] += 1
            continue
        skipped["repeats of another row"] += triple in rows_of
        rows_of.setdefault(triple, []).append(row)
    return rows_of


def _quotes(rows: Sequence[TripleRow], file: str) -> dict[str, EvidenceSource]:
    """Return the first few distinct texts of evidence in these rows, each with its place."""
    found: dict[str, EvidenceSource] = {}
    for row in rows:
        for text in cells(row, "evidence")[: MOST_EVIDENCE - len(found)]:
            found.setdefault(text[:_LONGEST_EVIDENCE], EvidenceSource(file, row.place))
    return found
