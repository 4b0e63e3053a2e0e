"""Add or remove any one fact by hand, as a decision that has a history and can be undone."""

import neo4j

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple, checked_name, triple_between
from kbcomplete.graph.concepts import uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Batch, Verdict, candidate_by_hand
from kbcomplete.graph.own_relations import add_relations
from kbcomplete.graph.schema import open_for_edits, relations_of, require_up_to_date
from kbcomplete.relations import RelationSet
from kbcomplete.review.decisions import Outcome
from kbcomplete.util.identity import reviewer_name


def add(
    graph: Graph,
    head: str,
    relation: str,
    tail: str,
    *,
    note: str | None = None,
    reviewer: str | None = None,
) -> Outcome:
    """Make a fact, whatever was decided on it before. New concepts and relations are created."""
    relations = relations_of(graph).extended([relation])
    fact = _fact(graph, head, relation, tail, relations)
    batch = Batch(reviewer_name(reviewer))
    open_for_edits(graph)
    relations = add_relations(graph, [relation])
    return _decide(graph, fact, relations, batch, Verdict(status="accepted", note=note or None))


def remove(
    graph: Graph,
    head: str,
    relation: str,
    tail: str,
    *,
    note: str | None = None,
    reviewer: str | None = None,
) -> Outcome:
    """Take a fact out of the graph. No load or mine brings it back, but `undo` or `add` does."""
    relations = require_up_to_date(graph).relations
    fact = _fact(graph, head, relation, tail, relations)
    open_for_edits(graph)
    verdict = Verdict(status="rejected", note=note or None, removes=True)
    return _decide(graph, fact, relations, Batch(reviewer_name(reviewer)), verdict)


def _fact(graph: Graph, head: str, relation: str, tail: str, relations: RelationSet) -> Triple:
    uris = uris_meant(graph, [checked_name(head), checked_name(tail)])
    if fact := triple_between(uris[0], relation, uris[1], relations):
        return fact
    raise InputError(f"A fact needs two different English concepts, unlike {head!r} and {tail!r}.")


def _decide(
    graph: Graph, fact: Triple, relations: RelationSet, batch: Batch, wanted: Verdict
) -> Outcome:
    removes = wanted.get("removes", False)

    def decide(work: neo4j.ManagedTransaction) -> Outcome:
        is_symmetric = relations.named(fact.relation).symmetric
        found = candidate_by_hand(work, fact, is_symmetric=is_symmetric, confidence=1.0 - removes)
        if removes and not (found["is_fact"] or found["is_removed"]):
            raise InputError(
                f"The graph has no fact `{' '.join(fact)}`. `kbc show` lists a concept's facts."
            )
        verdict = wanted | Verdict(
            key=found["key"], was=found["status"], again=removes and found["is_fact"]
        )
        ((standing, is_ours),) = batch.run(work, [verdict])
        return Outcome([standing], [], batch.id) if is_ours else Outcome([], [standing])

    return graph.transact(decide)
