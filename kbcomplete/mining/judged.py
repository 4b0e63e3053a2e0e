"""Reviewers' decisions, as examples to learn from."""

from typing import NamedTuple, Self

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import RELATION_NUMBERS, concept_uri
from kbcomplete.graph.candidates import stored_candidates
from kbcomplete.graph.concepts import ids_by_uri
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.known import KnownFacts


class Judged(NamedTuple):
    #: The ends of every decided candidate. The accepted facts are edges among them.
    concepts: Array
    rejected: KnownFacts

    @classmethod
    def of(cls, graph: Graph) -> Self:
        decided = {
            triple: one
            for triple, one in stored_candidates(graph).items()
            if one.status == "accepted" or one.judged
        }
        ids = ids_by_uri(graph, sorted({uri for triple in decided for uri in triple.uris[::2]}))
        rejected = [
            (ids[concept_uri(head)], RELATION_NUMBERS[relation], ids[concept_uri(tail)])
            for (head, relation, tail), one in decided.items()
            if one.status == "rejected"
        ]
        facts = np.array(rejected, np.int64).reshape(-1, 3)
        return cls(np.array(list(ids.values()), np.int64), KnownFacts(facts))
