"""Reads reviewers' decisions from the graph, as examples for training."""

from typing import NamedTuple

import numpy as np

from kbcomplete.facts import concept_uri
from kbcomplete.graph.candidates import stored_candidates
from kbcomplete.graph.concepts import ids_by_uri
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import ConceptIds


class Reviewed(NamedTuple):
    """Holds what reviewers have decided, in the form that training takes."""

    #: The ends of every decided candidate. The accepted facts are edges among them.
    concepts: ConceptIds
    rejected: FactIndex


def read_reviewed(graph: Graph, relations: RelationSet) -> Reviewed:
    """Read the accepted candidates, and the rejected ones that count as feedback.

    A correction does not count, nor does a rejection that selected candidates by their confidence.
    """
    decided = {
        triple: one
        for triple, one in stored_candidates(graph).items()
        if one.status == "accepted" or one.is_feedback
    }
    ids = ids_by_uri(graph, sorted({uri for triple in decided for uri in triple.uris[::2]}))
    rejected = [
        (ids[concept_uri(head)], relations.numbers[relation], ids[concept_uri(tail)])
        for (head, relation, tail), one in decided.items()
        if one.status == "rejected"
    ]
    facts = np.array(rejected, np.int64).reshape(-1, 3)
    return Reviewed(np.array(list(ids.values()), np.int64), FactIndex(facts, relations))
