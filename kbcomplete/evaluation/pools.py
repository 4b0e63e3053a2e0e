"""Scoring the protocol's pools on a copy of the graph, as mining would."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kbcomplete.arrays import Array, find, pair_ends, pair_keys
from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import Stored
from kbcomplete.mining.feedback import Feedback
from kbcomplete.mining.filters import worth_scoring
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.model_store import StoredModel
from kbcomplete.mining.ranking import choose
from kbcomplete.mining.scoring import confidences
from kbcomplete.mining.settings import Selection
from kbcomplete.mining.workbench import Workbench


class ScoredPool(NamedTuple):
    """The arrays are [2, pairs, relations], with NaN for what is not ranked."""

    raw: Array
    #: After the default filters.
    queue: Array
    truth: Array
    #: The queue in its order: each triple, its confidence, and whether it is hidden.
    proposals: list[tuple[Triple, float, bool]]


class PoolScorer:
    """`names` are the concepts' by the protocol's ids; the copy has ids of its own."""

    def __init__(self, bench: Workbench, model: StoredModel, names: Mapping[int, str]) -> None:
        self._bench, self._network = bench, model.network(bench.device)
        self._around = around = bench.surroundings(bench.concepts)
        self._known = KnownFacts.among(bench.graph, bench.concepts)
        self._met = bench.pairs(model.card.uses_text)
        by_name = dict(zip(around.names, around.concepts.tolist(), strict=True))
        shared = [concept for concept, name in names.items() if name in by_name]
        self._copied = np.full(max(names) + 1, bench.concepts.max() + 1)
        self._copied[shared] = [by_name[names[concept]] for concept in shared]

    def __call__(
        self, keys: Array, hidden: KnownFacts, stored: Mapping[Triple, Stored] = {}
    ) -> ScoredPool:
        """A pair that mining does not meet is never found."""
        one, other = self._copied[pair_ends(keys)].T
        found, places = find(self._met.keys, pair_keys(one, other))
        truth = hidden.of(keys)
        truth = np.where((one > other)[:, None], truth[::-1], truth)
        truth = truth[:, np.argsort(~found, kind="stable")]
        pairs = self._met[places[found]]
        scores = confidences(self._bench, self._network, self._around, pairs)

        rows = np.flatnonzero(worth_scoring(pairs.keys, self._around, self._known))
        everything = Selection(len(keys) + 1, 0.0, (), unfiltered=False)
        kept, triples = choose(
            [(rows, scores[:, rows])], pairs.keys, self._around, self._known, everything, stored
        )
        at = (kept["end"], kept["pair"], kept["relation"])
        raw, queue = np.full((2, *truth.shape), np.nan, np.float32)
        raw[:, : len(pairs)], queue[at] = Feedback(stored).confidence(scores), kept["confidence"]
        proposals = zip(triples, queue[at].tolist(), truth[at].tolist(), strict=True)
        return ScoredPool(raw, queue, truth, list(proposals))
