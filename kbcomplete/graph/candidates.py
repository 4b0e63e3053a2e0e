"""Read and filter the candidates, which are stored as CANDIDATE edges."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypedDict, Unpack, get_args

import msgspec
import neo4j

from kbcomplete.errors import InputError
from kbcomplete.facts import (
    Candidate,
    EvidenceSource,
    Triple,
    checked_basis,
    concept_uri,
    spellings_of,
)
from kbcomplete.graph.concepts import resolve_names
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decided_facts import mined_license
from kbcomplete.graph.runs import run_named
from kbcomplete.graph.schema import relations_of, require_up_to_date
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

Status = Literal["pending", "accepted", "rejected", "redundant", "all"]
_decode_source = msgspec.json.Decoder(EvidenceSource | None).decode


class Filters(TypedDict, total=False):
    """The keyword arguments that narrow down a list of candidates."""

    #: None matches any relation, and an empty collection matches none.
    relations: Iterable[str] | None
    #: A concept that must be the head or the tail.
    concept: str | None
    #: A concept that must be the tail.
    tail: str | None
    #: Some text that must be in the name of the head or of the tail.
    search: str | None
    #: `stated` or `inferred`.
    basis: str | None
    #: A run's id, a prefix of it, or `last`.
    run: str | None
    min_confidence: float | None
    max_confidence: float | None
    #: The most candidates to return, taken from the highest confidence down.
    limit: int | None


class StoredCandidate(NamedTuple):
    """The state of a stored candidate, which a mining run merges its own results into."""

    status: str
    #: Whether a reviewer's decision on it is feedback on the model. A correction is not, nor is
    #: `redundant`, nor a decision that selected candidates by their confidence.
    is_feedback: bool
    confidence: float
    #: The graph model's own number.
    score: float
    #: The support in the corpus that gave the score.
    scored_on: int
    support: int
    #: The ids of the corpora whose documents `support` has counted.
    corpora: list[str]
    #: Whether the paper's network gave the score.
    by_paper: bool = False
    #: The judge's log odds that the triple is true, or NaN if none has judged it.
    verdict: float = math.nan
    #: The chance of being true that it has as a statement, or NaN if it is inferred.
    stated_estimate: float = math.nan


def list_candidates(
    graph: Graph, *, status: Status = "pending", **filters: Unpack[Filters]
) -> list[Candidate]:
    """List the stored candidates that match the filters, best first."""
    rows = graph.read(cypher("candidates/list_candidates"), **_parameters(graph, status, filters))
    return list(map(_as_candidate, rows))


def candidates_with_keys(graph: Graph, keys: Sequence[str]) -> list[Candidate]:
    """Return the candidates with these keys, in this order and whatever their status."""
    query = cypher("candidates/candidates_with_keys")
    rows = (row for batch in batches(keys) for row in graph.read(query, keys=batch))
    found = {one.key: one for one in map(_as_candidate, rows)}
    return [found[key] for key in keys if key in found]


def candidates_with_provenance(
    graph: Graph, status: Status, filters: Filters
) -> list[tuple[Candidate, dict[str, Any]]]:
    """List candidates with their run, corpus, model, last decision and licence, at one moment."""
    parameters = _parameters(graph, status, filters) | {"as_recorded": True}

    def read(work: neo4j.ManagedTransaction) -> list[tuple[Candidate, dict[str, Any]]]:
        found = list(map(_as_candidate, work.run(cypher("candidates/list_candidates"), parameters)))
        license = mined_license(work)
        origins = {
            row["key"]: dict(row.items(), license=license)
            for batch in batches(found)
            for row in work.run(cypher("candidates/provenance"), keys=[one.key for one in batch])
        }
        return [(candidate, origins[candidate.key]) for candidate in found]

    return graph.read_between_decisions(read)


def checked_filters(graph: Graph, filters: Filters) -> Filters:
    """Refuse unknown filters, and return the filters with the relations' names resolved."""
    # A misspelt filter would otherwise match everything.
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"There is no filter {min(unknown)!r}.")
    checked_basis(filters.get("basis"))
    typed_in = filters.get("relations")
    names = None if typed_in is None else relations_of(graph).resolve(typed_in)
    return filters | Filters(relations=names)


def _as_candidate(row: Sequence[Any]) -> Candidate:
    """Make a candidate from the columns of list_candidates.cypher, which are its fields."""
    fields = list(row)
    fields[-1] = list(map(_decode_source, fields[-1]))
    return Candidate(*fields)


def _parameters(graph: Graph, status: Status, filters: Filters) -> dict[str, Any]:
    """Check the status and the filters, and return the parameters of list_candidates.cypher."""
    if status not in get_args(Status):
        raise InputError(f"There is no status {status!r}. Choose from {get_args(Status)}.")
    filters = checked_filters(graph, filters)
    concept, tail, run = filters.get("concept"), filters.get("tail"), filters.get("run")
    search = filters.get("search")
    require_up_to_date(graph)
    return {
        "status": None if status == "all" else status,
        "as_recorded": False,
        "relations": filters["relations"],
        "concept": concept and concept_uri(*resolve_names(graph, [concept])),
        "tail": tail and concept_uri(*resolve_names(graph, [tail])),
        "search": search and spellings_of(search)[1],
        "basis": filters.get("basis"),
        "run": None if run is None else run_named(graph, run),
        "lowest": filters.get("min_confidence"),
        "highest": filters.get("max_confidence"),
        "limit": filters.get("limit"),
    }


def stored_candidates(graph: Graph) -> dict[Triple, StoredCandidate]:
    """Return the state of every candidate in the graph, whatever its status."""
    rows = zip(*graph.read(cypher("candidates/candidate_states"))[0], strict=True)
    return {Triple(*row[:3]): StoredCandidate(*row[3:]) for row in rows}


def candidates_by_key(graph: Graph, keys: Sequence[str]) -> dict[str, tuple[Triple, str]]:
    """Return the triple and the status of each key's candidate, leaving out unknown keys."""
    found: dict[str, tuple[Triple, str]] = {}
    for batch in batches(keys):
        rows = zip(*graph.read(cypher("candidates/candidates_by_key"), keys=batch)[0], strict=True)
        found |= {key: (Triple(*triple), status) for key, *triple, status in rows}
    return found
