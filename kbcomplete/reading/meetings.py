"""Find where two concepts meet as whole phrases, in what a text asserts."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse

from kbcomplete.corpus.documents import Passage
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.wordings import kinds_of_ends
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import (
    Array,
    ConceptIds,
    Indices,
    Mask,
    PairKeys,
    find,
    pair_ends,
    pair_keys,
)

#: A sense is a concept as one kind of phrase, numbered `concept * _SENSES + kind`.
_SENSES = 8


class Meetings:
    """The mentions of a corpus, indexed by concept and kind.

    `mentions` is [mentions, 4]: the sentence, the concept, its kinds and its position. `has_next`
    says for each sentence whether its document goes on, and `lengths` gives its tokens.
    """

    def __init__(self, mentions: Array, has_next: Mask, lengths: Array) -> None:
        by_kind = [mentions[mentions[:, 2] & kind > 0].astype(np.int64) for kind in Kind]
        senses = np.concatenate(
            [rows[:, 1] * _SENSES + kind for rows, kind in zip(by_kind, Kind, strict=True)]
        )
        sentences, _, _, positions = np.concatenate(by_kind).T
        order = np.lexsort((sentences, senses))
        self._senses, self._sentences = senses[order], sentences[order]
        self._positions, self._has_next, self._lengths = positions[order], has_next, lengths

        distinct, rows = np.unique(senses, return_inverse=True)
        here = scipy.sparse.csr_array(
            (np.ones(len(rows), bool), (rows, sentences)), (len(distinct), len(has_next))
        )
        next_of = scipy.sparse.diags_array(has_next[:-1], offsets=1, dtype=bool)
        one, other = distinct[np.array(((here + here @ next_of) @ here.T).nonzero())]
        self._sense_pairs = np.unique(pair_keys(one, other))

    def pairs(self) -> PairKeys:
        """Return the sorted pairs of concepts that meet in a sentence or in consecutive ones."""
        return np.unique(pair_keys(*(pair_ends(self._sense_pairs) // _SENSES).T))

    def suit(
        self, heads: ConceptIds, relations: Indices, tails: ConceptIds, among: RelationSet
    ) -> Mask:
        """Say for each triple whether its ends meet as the kinds of phrase that it needs."""
        allowed = np.array([kinds_of_ends(relation.name) for relation in among])[relations]
        suits = np.zeros(len(heads), bool)
        for one in Kind:
            for other in Kind:
                rows = np.flatnonzero((allowed[:, 0] & one > 0) & (allowed[:, 1] & other > 0))
                senses = (end[rows].astype(np.int64) * _SENSES for end in (heads, tails))
                keys = pair_keys(next(senses) + one, next(senses) + other)
                suits[rows] |= find(self._sense_pairs, keys)[0]
        return suits

    def passages(self, head: int, relation: str, tail: int) -> Sequence[Passage]:
        """Return where a triple's ends meet: in one sentence first, the closest before others."""
        ends = zip((head, tail), kinds_of_ends(relation), strict=True)
        one, other = (self._mentions_of(concept, kinds) for concept, kinds in ends)
        found = np.hstack([*self._joined(one, other, 0), *self._joined(one, other, 1)])
        first, count, _ = found[:, np.lexsort(found[[0, 2, 1]])].tolist()
        return list(map(Passage, first, count))

    def _mentions_of(self, concept: int, kinds: Kind) -> Indices:
        bounds = (np.searchsorted(self._senses, concept * _SENSES + np.r_[k, k + 1]) for k in kinds)
        return np.concatenate([np.arange(*one) for one in bounds])

    def _joined(self, one: Indices, other: Indices, step: int) -> Iterator[Array]:
        """Yield [3, meetings] for mentions `step` sentences apart: the first, the count, a cost."""
        for early, late in ((one, other), (other, one))[: 1 + step]:
            early = early[self._has_next[self._sentences[early]]] if step else early
            first, before, after = np.intersect1d(
                self._sentences[early], self._sentences[late] - step, return_indices=True
            )
            gaps = self._positions[late[after]] - self._positions[early[before]]
            gaps = np.abs(gaps + step * self._lengths[first])
            words = self._lengths[first] + step * self._lengths[first + step]
            yield np.stack([first, np.full(len(first), 1 + step), 4 * gaps + words])
