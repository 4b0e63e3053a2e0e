"""Read stored facts with their origins: those of one concept, or all of them."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import neo4j

from kbcomplete.errors import InputError
from kbcomplete.facts import ENGLISH_PREFIX, concept_name
from kbcomplete.graph.candidates import list_candidates
from kbcomplete.graph.concepts import id_ranges, ids_by_uri, uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.origins import joined, source_of
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.util.queries import cypher


class Fact(NamedTuple):
    """A stored fact. An end that is not English is given by its URI."""

    head: str
    relation: str
    tail: str
    weight: float
    source: str
    license: str


@dataclass(frozen=True)
class Shown:
    """A fact or a candidate that has a certain concept at one end."""

    head: str
    relation: str
    tail: str
    #: `fact`, or a candidate's status.
    status: str
    #: A fact has a weight and a source, and a candidate has a confidence and a key.
    weight: float | None = None
    confidence: float | None = None
    key: str | None = None
    source: str | None = None


def show(graph: Graph, concept: str) -> list[Shown]:
    """List a concept's facts, and then its candidates that are not accepted, the best first."""
    require_up_to_date(graph)
    (uri,) = uris_meant(graph, [concept])
    if not ids_by_uri(graph, [uri]):
        raise InputError(f"The graph has no concept {concept!r}.")
    facts = [_fact(*row) for row in graph.read(cypher("sample/facts_of_concept"), uri=uri)]
    candidates = list_candidates(graph, status="all", concept=end_text(uri))
    return [Shown(*one[:3], "fact", one.weight, source=one.source) for one in facts] + [
        Shown(*one.triple, one.status, confidence=one.confidence, key=one.key)
        for one in candidates
        if one.status != "accepted"
    ]


def all_facts(graph: Graph, work: neo4j.ManagedTransaction) -> Iterator[Fact]:
    """Yield every fact within the transaction `work`, in the order of the heads' ids."""
    for ids in id_ranges(graph):
        columns = work.run(cypher("sample/facts_in_range"), ids).single(strict=True)
        yield from sorted(map(_fact, *columns))


def end_text(uri: str) -> str:
    return concept_name(uri) if uri.startswith(ENGLISH_PREFIX) else uri


def _fact(
    head: str,
    relation: str,
    tail: str,
    weight: float,
    datasets: Sequence[str],
    licenses: Sequence[str],
) -> Fact:
    return Fact(
        end_text(head), relation, end_text(tail), weight, *_origin(tuple(datasets), tuple(licenses))
    )


@functools.lru_cache(maxsize=4096)
def _origin(datasets: tuple[str, ...], licenses: tuple[str, ...]) -> tuple[str, str]:
    return joined(map(source_of, datasets)), joined(licenses)
