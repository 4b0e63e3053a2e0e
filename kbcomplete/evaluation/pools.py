"""Score pools of concept pairs with the mining pipeline, on a copy of the graph."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.graph.candidates import stored_candidates
from kbcomplete.graph.fact_index import FactIndex, index_facts
from kbcomplete.mining.pipeline import (
    JUDGING_STAGES,
    PAIR_FILTERS,
    QUEUE_STAGES,
    SHORTLISTING_STAGES,
    TRIPLE_FILTERS,
    apply,
    make_context,
    scored_parts,
)
from kbcomplete.mining.stages.propose import cooccurring_pairs
from kbcomplete.mining.table import CandidateTable
from kbcomplete.settings import Selection
from kbcomplete.training.graph_model.obtaining import Model
from kbcomplete.training.graph_model.stored import StoredModel
from kbcomplete.util.arrays import Array, Indices, Mask, PairKeys, pair_ends, pair_keys


class ScoredPool(NamedTuple):
    """The confidences of one pool's triples, beside the truth.

    The arrays are [2, pairs, relations], where the first axis is the triple's direction. A triple
    that is not ranked has the confidence NaN.
    """

    #: The confidence of every triple.
    raw: Array
    #: The confidence of each triple that has a typed relation and passes the default filters.
    queue: Array
    #: Whether each triple is a hidden fact.
    truth: Mask
    #: The queue in its order: each triple, its confidence, and whether it is hidden.
    proposals: list[tuple[Triple, float, bool]]


class PoolScorer:
    """Scores pools with a model that was trained on a copy of the graph.

    `inputs` belong to the copy, whose concept ids differ from the original's. `names` maps the
    original ids to the concepts' names.
    """

    def __init__(self, inputs: ModelInputs, stored: StoredModel, names: Mapping[int, str]) -> None:
        graph, concepts = inputs.graph, inputs.corpus_concepts
        model = Model(stored, stored.network(inputs.device, inputs.relations), trained=True)
        known = index_facts(graph, concepts, inputs.relations)
        # Select every relation, with no threshold or limit. The untyped ones are dropped later.
        everything = Selection(2**62, 0.0, list(inputs.relations.numbers), unfiltered=False)
        self._context = make_context(
            inputs, concepts, known, model, everything, stored_candidates(graph)
        )
        by_name = dict(zip(self._context.subgraph.names, concepts.tolist(), strict=True))
        shared = [concept for concept, name in names.items() if name in by_name]
        #: Maps an original id to the id in the copy. A concept that the corpus lacks maps to an id
        #: that none of the corpus's concepts has.
        self._copied = np.full(max(names) + 1, concepts.max() + 1)
        self._copied[shared] = [by_name[names[concept]] for concept in shared]

    def __call__(self, keys: PairKeys, hidden: FactIndex) -> ScoredPool:
        """Score one pool. A pair that mining does not find in the corpus is never ranked."""
        context = self._context
        one, other = self._copied[pair_ends(keys)].T
        order = np.argsort(pair_keys(one, other), kind="stable")
        pool, truth = pair_keys(one, other)[order], hidden.of(keys)
        truth = np.where((one > other)[:, None], truth[::-1], truth)[:, order]

        raw, queue = np.full((2, *truth.shape), np.nan, np.float32)
        kept = []
        for part in scored_parts(cooccurring_pairs(context.text, among=pool), context):
            raw[_cells(part, pool)] = part["confidence"]
            typed = part.take(context.relations.typed[part["relation"]])
            kept.append(apply(TRIPLE_FILTERS, typed, context))
        stages = [*PAIR_FILTERS, *SHORTLISTING_STAGES, *JUDGING_STAGES, *QUEUE_STAGES]
        table = apply(stages, CandidateTable.concatenate(kept), context)
        cells = _cells(table, pool)
        queue[cells] = table["confidence"]
        proposals = zip(
            context.triples(table), queue[cells].tolist(), truth[cells].tolist(), strict=True
        )
        return ScoredPool(raw, queue, truth, list(proposals))


def _cells(table: CandidateTable, pool: PairKeys) -> tuple[Indices, Indices, Indices]:
    """Return each row's position in an array of [2, pairs, relations] over the sorted `pool`."""
    end = (table["head"] > table["tail"]).astype(int)
    return end, np.searchsorted(pool, table.pair_keys()), table["relation"]
