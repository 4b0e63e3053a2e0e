"""The default filters: what is not worth a reviewer's time, however confident the model is."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from kbcomplete.arrays import Array, find
from kbcomplete.facts import RELATION_NUMBERS, Triple
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.people import COLOURS, names_a_group
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.model.edge_types import FOLDED, TYPED
from kbcomplete.text.stems import stems
from kbcomplete.text.words import FUNCTION_WORDS, lemma, word_set

#: These are true of nearly anything, or nearly anything is true of them.
_VAGUE = word_set(
    """
    thing object item stuff place area part piece way kind type group act action activity event
    change move use make get go put take person people human individual fun life
    """
)
#: A concept may be in this many candidates, and in one more for each so many of the queue.
_HUB_START, _HUB_SPACING = 5, 40
#: How a triple stands to the known facts.
FRESH, VAGUER, INFLECTED = range(3)
#: The most of the queue that each may fill.
_SHARES = (1, 1 / 3, 1 / 6)
#: Repeats are right more often than any other kind, so the surest pass even when the share is full.
_SURE = 0.5
_IS_A = RELATION_NUMBERS["IsA"]


def family(name: str) -> tuple[str, ...]:
    """What the inflections of a concept have in common."""
    return tuple(map(lemma, name.split()))


def worth_scoring(keys: Array, around: Surroundings, known: KnownFacts) -> Array:
    """Whether each pair may be proposed.

    The model is trained with a pair's edges hidden, so it has nothing to say about a second
    relation on a pair that has a typed one.
    """
    degrees = dict(zip(around.names, around.degrees.tolist(), strict=True))
    usable = np.array([_is_usable(name, degrees) for name in around.names])
    settled = known.keys[(known.of(known.keys) & TYPED).any(axis=(0, 2))]
    return np.asarray(usable[around.places(keys)].all(axis=1) & ~find(settled, keys)[0])


def _is_usable(name: str, degrees: dict[str, int]) -> bool:
    *first, last = name.split()
    singular = " ".join([*first, lemma(last)])
    # Of `tree` and `trees` the first will do. `scissors` has more facts than `scissor`.
    is_plural = last.endswith("s") and degrees.get(singular, -1) > degrees[name]
    is_vague = all(word in FUNCTION_WORDS or word in _VAGUE for word in family(name))
    return not (is_plural or is_vague or names_a_group(name))


def contradicted(listed: Array) -> Array:
    """From known facts to the triples that they rule out: a thing is no kind of its opposite."""
    opposed = listed[:, :, [RELATION_NUMBERS["Antonym"], RELATION_NUMBERS["DistinctFrom"]]]
    ruled_out = np.zeros_like(listed)
    ruled_out[:, :, _IS_A] = opposed.any(axis=2)
    return ruled_out


def novelty(around: Surroundings, ends: Array, relations: Array) -> Array:
    """FRESH, VAGUER or INFLECTED for each triple. `ends` are places, the head first.

    `guitar UsedFor playing` is vaguer than `guitar UsedFor playing music`, and `dog IsA animal`
    than `dog IsA mammal`. `dog CapableOf bark` is an inflection of `dogs CapableOf barking`.
    """
    leaving = FOLDED[2 * relations + 1]
    inflected, vaguer = around.echoes(*ends.T)[np.arange(len(ends)), :, leaving].T > 0
    paths = around.adjacency.paths(ends)
    owners = paths.owners()
    vaguer[owners[(paths.types[0] == leaving[owners]) & (paths.types[1] == 2 * _IS_A)]] = True
    return np.select([inflected, vaguer], [INFLECTED, VAGUER], FRESH)


class Variety:
    """Admits triples, best first: one a pair and its inflections, few about any one concept, and
    few that repeat a known fact.

    `stored` are the graph's candidates. Their pairs admit no other triple.
    """

    def __init__(self, stored: Iterable[Triple]) -> None:
        self._stored = set(stored)
        self._taken = set(map(self._pair, self._stored))
        self._seen: set[frozenset[tuple[str, ...]]] = set()
        self._admitted: Counter[int] = Counter()
        self._uses: Counter[tuple[str, ...]] = Counter()

    def admits(self, triple: Triple, kind: int = FRESH, confidence: float = 0.0) -> bool:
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
        if is_full and confidence < _SURE:
            return False
        self._admitted[kind] += 1
        self._uses.update(pair)
        return True

    @staticmethod
    def _pair(triple: Triple) -> frozenset[tuple[str, ...]]:
        return frozenset([family(triple.head), family(triple.tail)])
