"""Keeps the queue varied, by limiting repeats, paraphrases and candidates about one concept."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from kbcomplete.corpus.words import lemma
from kbcomplete.facts import Triple
from kbcomplete.features.subgraph import Subgraph
from kbcomplete.mining.protected_groups import COLOURS
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.reading.stems import stems
from kbcomplete.util.arrays import Array, Indices

#: A concept may be in _HUB_START candidates, and in one more for every _HUB_SPACING admitted.
_HUB_START, _HUB_SPACING = 5, 40
#: A triple is new, a vaguer form of a known fact, or a known fact with its words inflected.
FRESH, VAGUER, INFLECTED = range(3)
#: The largest share of the queue that each of those three kinds may fill.
_SHARES = (1, 1 / 3, 1 / 6)
#: Triples that repeat a known fact are right more often than any other kind, so those with at least
#: this score pass even when their kind's share is full.
_SURE_SCORE = 0.5
_ROWS_AT_ONCE = 10_000


def diversify(table: CandidateTable, context: Context) -> CandidateTable:
    """Go down a ranked table and keep the rows that `Diversity` admits, until there are enough."""
    if context.selection.unfiltered:
        return table
    diversity, kept = Diversity(context.stored), []
    for part in table.parts(_ROWS_AT_ONCE):
        kinds = novelty(context.subgraph, context.ends(part), part["relation"].astype(int))
        admitted = map(
            diversity.admits, context.triples(part), kinds.tolist(), part["score"].tolist()
        )
        kept.append(part.take(np.fromiter(admitted, bool)))
        if sum(map(len, kept)) >= context.selection.top:
            break
    return CandidateTable.concatenate(kept)


def novelty(subgraph: Subgraph, ends: Indices, relations: Indices) -> Array:
    """Return FRESH, VAGUER or INFLECTED for each triple. `ends` is [triples, 2] nodes, head first.

    `guitar UsedFor playing` is vaguer than `guitar UsedFor playing music`, and `dog IsA animal`
    than `dog IsA mammal`. `dog CapableOf bark` is an inflection of `dogs CapableOf barking`.
    """
    leaving = subgraph.inputs.relations.folded_types[2 * relations + 1]
    is_a = subgraph.inputs.relations.numbers["IsA"]
    inflected, vaguer = subgraph.paraphrases(*ends.T)[np.arange(len(ends)), :, leaving].T > 0
    paths = subgraph.adjacency.paths(ends)
    owners = paths.owners()
    # A triple is also vaguer if its head has the same relation to something that IsA its tail.
    vaguer[owners[(paths.types[0] == leaving[owners]) & (paths.types[1] == 2 * is_a)]] = True
    return np.select([inflected, vaguer], [INFLECTED, VAGUER], FRESH)


class Diversity:
    """Decides which triples join the queue, when they are offered best first.

    It admits one triple for a pair and its inflections, few about any one concept, and few that
    repeat a known fact. `stored` are the graph's candidates, whose pairs admit no other triple.
    """

    def __init__(self, stored: Iterable[Triple]) -> None:
        self._stored = set(stored)
        self._taken = set(map(self._pair, self._stored))
        self._seen: set[frozenset[tuple[str, ...]]] = set()
        self._admitted: Counter[int] = Counter()
        self._uses: Counter[tuple[str, ...]] = Counter()

    def admits(self, triple: Triple, kind: int = FRESH, score: float = 0.0) -> bool:
        """Say whether the triple may join the queue, and count it if so. `kind` is its `novelty`.

        Only the first triple offered for a pair is considered. One whose ends share a stem is
        refused, and so is one with a head in COLOURS, unless its relation is IsA.
        """
        pair = self._pair(triple)
        if pair in self._seen or (pair in self._taken and triple not in self._stored):
            return False
        self._seen.add(pair)
        restates = not set(stems(triple.head)).isdisjoint(stems(triple.tail))
        personifies = triple.head in COLOURS and triple.relation != "IsA"
        allowance = _HUB_START + self._admitted.total() // _HUB_SPACING
        if restates or personifies or any(self._uses[end] >= allowance for end in pair):
            return False
        is_full = self._admitted[kind] + 1 > _SHARES[kind] * (self._admitted.total() + 1)
        if is_full and score < _SURE_SCORE:
            return False
        self._admitted[kind] += 1
        self._uses.update(pair)
        return True

    @staticmethod
    def _pair(triple: Triple) -> frozenset[tuple[str, ...]]:
        """Return a key for the triple's two ends that ignores their order and their inflections."""
        return frozenset([_lemmas(triple.head), _lemmas(triple.tail)])


def _lemmas(name: str) -> tuple[str, ...]:
    """Return the lemmas of a name's words, which its inflections have in common."""
    return tuple(map(lemma, name.split()))
