"""Recognises a triple that says nothing more than another one does, or than its own words do."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbcomplete.corpus.words import FUNCTION_WORDS, word_set
from kbcomplete.facts import Triple
from kbcomplete.mining.verb_synonyms import usual_verb, vaguer_verbs
from kbcomplete.reading.inflection import base_form
from kbcomplete.reading.stems import inflected_from, stems
from kbcomplete.reading.word_classes import STATES
from kbcomplete.util.arrays import Array

#: These say the same as another relation does: that relation, and whether the ends change places.
_SAME_AS = {
    "PartOf": ("HasA", True),
    "CapableOf": ("UsedFor", False),
    "HasProperty": ("ReceivesAction", False),
    "HasFirstSubevent": ("HasSubevent", False),
    "HasLastSubevent": ("HasSubevent", False),
}
#: These relations' tails begin with a verb, and so do the heads of the first two.
_BETWEEN_VERBS = ("HasSubevent", "HasPrerequisite")
_TO_A_VERB = (*_BETWEEN_VERBS, "UsedFor", "ReceivesAction")
#: What is used for one of these has it done to it: a bike is for riding, and is ridden.
_USES_OF_THE_OBJECT = word_set(
    "ride drive fly sail paddle pedal climb surf play wear eat drink smoke read throw kick spray"
)
#: A phrase is compared with this many others at most, which keeps the cost linear around a hub.
_MOST_COMPARED = 300
#: Captions show all of these by one thing being in or on another. The value says whether the head
#: is the whole.
_HOLDS = {"HasA": True, "MadeOf": True, "AtLocation": False, "PartOf": False}
_EMPTY_WORDS = FUNCTION_WORDS | {"doing"}
Words = tuple[str, ...]


class PlainForm(NamedTuple):
    """A triple without its inflections, which its near duplicates have in common."""

    head: Words
    relation: str
    tail: Words


def plain_form(triple: Triple) -> PlainForm:
    """Return what `dogs CapableOf barking` and `dog CapableOf bark` share."""
    head, relation, tail = _as_usual_relation(triple)
    return PlainForm(uninflected(head), relation, uninflected(tail))


@functools.lru_cache(maxsize=1 << 18)
def uninflected(name: str) -> Words:
    """Return a name's content words without their inflections."""
    words = [word for word in name.split() if word not in _EMPTY_WORDS] or name.split()
    return tuple(map(inflected_from, words))


def restates(triple: Triple) -> bool:
    """Say whether one end only repeats words of the other, as in `golf ball IsA ball`.

    In `beat egg HasPrerequisite crack egg` they share a word, but each has one of its own.
    """
    head, tail = set(stems(triple.head)), set(stems(triple.tail))
    return head <= tail or tail <= head


class Listed:
    """Holds facts, and says whether another is a rewording or a vaguer form of one of them.

    `vectors` has a unit vector in each row. A triple comes with the rows of its head and its tail.
    Two phrases are synonyms if their cosine is at least `synonymous`.
    """

    def __init__(self, vectors: Array, synonymous: float) -> None:
        self._vectors, self._synonymous = vectors, synonymous
        self._covered: set[tuple[str, ...]] = set()
        #: For one end of a fact with its relation and its side, the rows of the other ends.
        self._others: defaultdict[tuple[Words, str, int], list[int]] = defaultdict(list)

    def add(self, triple: Triple, rows: tuple[int, int], *, is_true: bool = True) -> None:
        """List a triple. One that is not true stands in only for its rewordings."""
        head, relation, tail = plain_form(triple)
        tails = [tail, *(_vaguer_forms(relation, tail) if is_true else ())]
        self._covered.update(_meaning(head, relation, one) for one in tails)
        head_row, tail_row = _in_usual_order(triple, rows)
        self._others[head, relation, 0].append(tail_row)
        self._others[tail, relation, 1].append(head_row)

    def covers(self, triple: Triple, rows: tuple[int, int]) -> bool:
        head, relation, tail = plain_form(triple)
        stateless = plain_form(triple._replace(head=_without_state(triple.head)))
        if not self._covered.isdisjoint([_meaning(head, relation, tail), _meaning(*stateless)]):
            return True
        head_row, tail_row = _in_usual_order(triple, rows)
        return any(
            others
            and np.max(self._vectors[others[:_MOST_COMPARED]] @ self._vectors[row])
            >= self._synonymous
            for others, row in (
                (self._others.get((head, relation, 0)), tail_row),
                (self._others.get((tail, relation, 1)), head_row),
            )
        )


def as_holding(triple: Triple) -> tuple[Words, Words] | None:
    """Return the whole and what it holds, which `pizza HasA basil` shares with its inverses."""
    if triple.relation not in _HOLDS:
        return None
    head, tail = uninflected(triple.head), uninflected(triple.tail)
    return (head, tail) if _HOLDS[triple.relation] else (tail, head)


def _meaning(head: Words, relation: str, tail: Words) -> tuple[str, ...]:
    """Return a key under which `meat loaf` is `meatloaf`, and `diced` is `chopped`."""
    if relation in _BETWEEN_VERBS:
        head = _with_usual_verb(head)
    if relation in _TO_A_VERB:
        tail = _with_usual_verb(tail)
    if relation == "UsedFor" and " ".join(tail) in _USES_OF_THE_OBJECT:
        relation = "ReceivesAction"
    return "".join(head), relation, "".join(tail)


def _vaguer_forms(relation: str, tail: Words) -> Iterator[Words]:
    """Yield `slice`, `bread`, `cut bread` and `cut` for `slice bread`."""
    for cut in range(1, len(tail)):
        yield from (tail[:cut], tail[cut:])
    if relation in _TO_A_VERB and tail:
        for verb in vaguer_verbs(usual_verb(base_form(tail[0]))):
            yield from ((verb, *tail[1:]), (verb,))


def _with_usual_verb(words: Words) -> Words:
    """Give a phrase its verb's usual synonym. As `do` is dropped, so is `perform`."""
    verb = usual_verb(base_form(words[0])) if words else "do"
    return (words[1:] or words) if verb == "do" else (verb, *words[1:])


def _without_state(name: str) -> str:
    """Return `potato` for `peeled potato` and for `hot potato`, which share most of its facts."""
    first, _, rest = name.partition(" ")
    is_state = first in STATES or (first.endswith(("ed", "en")) and uninflected(first) != (first,))
    return rest if rest and is_state else name


def _as_usual_relation(triple: Triple) -> Triple:
    relation, is_reversed = _SAME_AS.get(triple.relation, (triple.relation, False))
    head, tail = triple[::2][:: -1 if is_reversed else 1]
    return Triple(head, relation, tail)


def _in_usual_order(triple: Triple, rows: tuple[int, int]) -> tuple[int, int]:
    return (rows[1], rows[0]) if _SAME_AS.get(triple.relation, ("", False))[1] else rows
