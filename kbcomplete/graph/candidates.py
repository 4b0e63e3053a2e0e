"""Reading and writing CANDIDATE edges."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from kbcomplete.errors import InputError
from kbcomplete.facts import Candidate, Triple, concept_uri, relation_names
from kbcomplete.files import locked
from kbcomplete.graph.concepts import next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.queries import cypher
from kbcomplete.graph.schema import require_loaded
from kbcomplete.sequences import batches

Status = Literal["pending", "accepted", "rejected", "all"]
MOST_EVIDENCE = 6


def list_candidates(
    graph: Graph,
    *,
    status: Status = "pending",
    relations: Sequence[str] = (),
    concept: str | None = None,
    limit: int | None = None,
) -> list[Candidate]:
    """The stored candidates, best first."""
    if status not in get_args(Status):
        raise InputError(f"There is no status {status!r}. Choose from {get_args(Status)}.")
    names = relation_names(relations)
    require_loaded(graph)
    rows = graph.read(
        cypher("list_candidates"),
        status=None if status == "all" else status,
        relations=names or None,
        concept=concept and concept_uri(concept),
        limit=limit,
    )
    return [Candidate(*row) for row in rows]


def candidate_statuses(graph: Graph) -> dict[Triple, str]:
    columns = graph.read(cypher("candidate_states"))[0]
    return {Triple(*triple): status for *triple, status in zip(*columns, strict=True)}


def write_candidates(
    graph: Graph, candidates: Sequence[Candidate], run: str, about_run: Mapping[str, object]
) -> int:
    """Store a run and its candidates, and count the new ones. No decision is changed."""
    graph.write(cypher("record_run"), id=run, properties=about_run)
    _add_proposed(graph, sorted({name for one in candidates for name in one.proposed}))
    added = 0
    for batch in batches(candidates):
        added += graph.write(
            cypher("write_candidates"),
            run=run,
            most_evidence=MOST_EVIDENCE,
            keys=[candidate.key for candidate in batch],
            heads=[concept_uri(candidate.head) for candidate in batch],
            tails=[concept_uri(candidate.tail) for candidate in batch],
            relations=[candidate.relation for candidate in batch],
            confidences=[candidate.confidence for candidate in batch],
            supports=[candidate.support for candidate in batch],
            evidence=[candidate.evidence for candidate in batch],
            paths=[candidate.paths for candidate in batch],
        )[0]["added"]
    return added


def _add_proposed(graph: Graph, names: list[str]) -> None:
    graph.write(cypher("settle_proposed"))
    with locked(graph.home / "load.lock", "adding concepts"):
        for batch in batches(names):
            first = next_concept_id(graph)
            ids, uris = list(range(first, first + len(batch))), list(map(concept_uri, batch))
            graph.write(cypher("propose_concepts"), ids=ids, uris=uris, names=batch)
