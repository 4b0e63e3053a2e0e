"""What a corpus and a model say: the triples to propose, and news of the pending ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kbcomplete.arrays import Array, find, pair_keys
from kbcomplete.facts import RELATION_NUMBERS, Triple
from kbcomplete.graph.candidates import stored_candidates
from kbcomplete.graph.concepts import proposed_concepts
from kbcomplete.mining.filters import worth_scoring
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.models import Model
from kbcomplete.mining.paths import best_paths
from kbcomplete.mining.ranking import choose
from kbcomplete.mining.scoring import score_pairs
from kbcomplete.mining.settings import Selection
from kbcomplete.mining.support import Support
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.edge_types import SYMMETRIC
from kbcomplete.text.evidence import Evidence


class Finding(NamedTuple):
    triple: Triple
    #: The row of the corpus's counts.
    pair: int
    #: NaN for a pending candidate whose pair was not scored.
    score: float
    support: int
    evidence: list[str]
    paths: list[str]


class Findings(NamedTuple):
    #: Best first.
    proposed: list[Finding]
    confidences: list[float]
    #: The other pending candidates whose concepts meet in the corpus.
    revisited: list[Finding]
    new_concepts: set[str]


def find_facts(
    bench: Workbench, model: Model, known: KnownFacts, selection: Selection, support: Support
) -> Findings:
    assert bench.text
    counted, around = bench.text.counted, bench.surroundings(bench.concepts)
    new_concepts = {*bench.text.new_concepts.values(), *proposed_concepts(bench.graph)}
    wanted = np.ones(len(counted.keys), bool)
    if not selection.new_concepts:
        is_new = np.array([name in new_concepts for name in around.names])
        wanted &= ~is_new[around.places(counted.keys)].any(axis=1)
    if not selection.unfiltered:
        wanted &= worth_scoring(counted.keys, around, known)
    rows = np.flatnonzero(wanted)
    pairs = bench.pairs(model.stored.card.uses_text)[rows]

    stored = stored_candidates(bench.graph)
    ids = dict(zip(around.names, around.concepts.tolist(), strict=True))
    pending = _Pending(
        [one for one in stored if stored[one].status == "pending"], ids, counted.keys
    )
    scored = pending.noting(score_pairs(bench, model.network, around, pairs), rows)
    chosen, triples = choose(scored, pairs.keys, around, known, selection, stored)

    proposed = set(triples)
    others = [place for place, triple in enumerate(pending.triples) if triple not in proposed]
    met = np.concatenate([rows[chosen["pair"]], pending.pairs[others]])
    distinct, places = np.unique(met, return_inverse=True)
    evidence = Evidence(bench.text.corpus, counted.meetings[distinct])
    paths, supports = best_paths(around, counted.keys[distinct]), support.of(distinct).tolist()
    columns = (
        triples + [pending.triples[place] for place in others],
        met.tolist(),
        np.concatenate([chosen["score"], pending.scores[others]]).tolist(),
        places.tolist(),
    )
    found = [
        Finding(triple, pair, score, supports[at], evidence.of(at, triple.relation), paths[at])
        for triple, pair, score, at in zip(*columns, strict=True)
    ]
    confidences = chosen["confidence"].tolist()
    return Findings(found[: len(triples)], confidences, found[len(triples) :], new_concepts)


class _Pending:
    """Those of `triples` whose pair is among the corpus's `keys`, and their new scores."""

    def __init__(self, triples: Sequence[Triple], ids: Mapping[str, int], keys: Array) -> None:
        named = [one for one in triples if one.head in ids and one.tail in ids]
        numbers = [(ids[one.head], RELATION_NUMBERS[one.relation], ids[one.tail]) for one in named]
        heads, relations, tails = np.array(numbers, np.int64).reshape(-1, 3).T
        meets, places = find(keys, pair_keys(heads, tails))
        self.triples = [named[place] for place in np.flatnonzero(meets)]
        self.pairs, self._relations = places[meets], relations[meets]
        self._ends = ((heads > tails) & ~SYMMETRIC[relations])[meets].astype(int)
        self.scores = np.full(len(self.pairs), np.nan, np.float32)
        self._places = np.full(len(keys), -1)

    def noting(
        self, scored: Iterable[tuple[Array, Array]], pairs: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Pass on what `score_pairs` yields for `pairs`."""
        for rows, scores in scored:
            self._places[pairs[rows]] = np.arange(len(rows))
            places = self._places[self.pairs]
            here = places >= 0
            self.scores[here] = scores[self._ends[here], places[here], self._relations[here]]
            self._places[pairs[rows]] = -1
            yield rows, scores
