"""The default filters: what is not worth a reviewer's time, however confident the model is."""

from collections.abc import Iterable, Mapping

import numpy as np

from kbcomplete.arrays import Array, find, pair_ends, pair_keys
from kbcomplete.facts import RELATION_NUMBERS, RELATIONS, Triple
from kbcomplete.mining.known import KnownFacts
from kbcomplete.text.words import FUNCTION_WORDS, lemma, word_set

#: Captions name who is on screen. As general facts, those become stereotypes.
GROUPS_OF_PEOPLE = word_set(
    """
    man woman boy girl lady guy male female gentleman wife husband gay lesbian
    asian african indian mexican arab jew muslim christian hindu
    """
)
_TYPED = np.array([relation.typed for relation in RELATIONS])


def family(name: str) -> tuple[str, ...]:
    """What the inflections of a concept have in common."""
    return tuple(map(lemma, name.split()))


def worth_scoring(keys: Array, names: Mapping[int, str], known: KnownFacts) -> Array:
    """Whether each pair may be proposed.

    The model is trained with a pair's edges hidden, so it has nothing to say about a second
    relation on a pair that has a typed one. That holds for the pair's inflections too.
    """
    families = {concept: family(name) for concept, name in names.items()}
    numbers: dict[tuple[str, ...], int] = {}
    number = np.zeros(max(names) + 1, np.int64)
    number[list(families)] = [
        numbers.setdefault(words, len(numbers)) for words in families.values()
    ]
    usable = np.zeros(len(number), bool)
    usable[list(families)] = list(map(_is_usable, families.values()))

    def by_family(keys: Array) -> Array:
        return pair_keys(*number[pair_ends(keys)].T)

    settled = known.keys[(known.of(known.keys) & _TYPED).any(axis=(0, 2))]
    is_settled, _ = find(np.unique(by_family(settled)), by_family(keys))
    return np.asarray(usable[pair_ends(keys)].all(axis=1) & ~is_settled)


def _is_usable(words: tuple[str, ...]) -> bool:
    return not FUNCTION_WORDS.issuperset(words) and GROUPS_OF_PEOPLE.isdisjoint(words)


def contradicted(listed: Array) -> Array:
    """From known facts to the triples that they rule out: a thing is no kind of its opposite."""
    opposed = listed[:, :, [RELATION_NUMBERS["Antonym"], RELATION_NUMBERS["DistinctFrom"]]]
    ruled_out = np.zeros_like(listed)
    ruled_out[:, :, RELATION_NUMBERS["IsA"]] = opposed.any(axis=2)
    return ruled_out


class OneFactAPair:
    """Admits the first triple about a pair and its inflections, unless it restates a word."""

    def __init__(self, stored: Iterable[Triple]) -> None:
        self._stored = set(stored)
        self._taken = set(map(self._pair, self._stored))
        self._admitted: set[frozenset[tuple[str, ...]]] = set()

    def admits(self, triple: Triple) -> bool:
        pair = self._pair(triple)
        if pair in self._admitted or (pair in self._taken and triple not in self._stored):
            return False
        if not set(family(triple.head)).isdisjoint(family(triple.tail)):
            return False
        self._admitted.add(pair)
        return True

    @staticmethod
    def _pair(triple: Triple) -> frozenset[tuple[str, ...]]:
        return frozenset([family(triple.head), family(triple.tail)])
