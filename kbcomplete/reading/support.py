"""Count the documents that support a pair, each once however many files and corpora hold it."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from kbcomplete.reading.cooccurrence import count_pairs
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.util.arrays import Array, Indices, Mask, find

_STORED_AS = np.dtype("<i8")


class Support:
    """The support of pairs in one corpus: the number of distinct documents that have each pair."""

    def __init__(self, text: LinkedCorpus) -> None:
        self._text = text
        self._fingerprints = np.fromiter(text.corpus.fingerprints(), _STORED_AS)
        distinct, first = np.unique(self._fingerprints, return_index=True)
        self._is_repeat = np.ones(len(self._fingerprints), bool)
        self._is_repeat[first] = False
        #: The sorted fingerprints of the distinct documents, as the graph stores them.
        self.documents = distinct.tobytes()
        #: The corpus's id in the graph.
        self.corpus = hashlib.sha256(self.documents).hexdigest()[:12]

    def of(self, pairs: Indices) -> Array:
        """Return [pairs]: the number of distinct documents in which each pair occurs together.

        `pairs` are rows of the corpus's `CooccurrenceCounts`.
        """
        return self.not_yet_counted(pairs, [[]] * len(pairs), {})

    def in_documents(
        self,
        numbers: Sequence[Indices],
        counted: Sequence[Sequence[str]],
        documents: Mapping[str, bytes],
    ) -> Array:
        """Return how many distinct documents in each array of `numbers` are not counted yet.

        `counted` and `documents` are as for `not_yet_counted`.
        """
        lies_in = self._lying_in(documents)
        gains = []
        for its_numbers, names in zip(numbers, counted, strict=True):
            masks = [self._is_repeat, *(lies_in[name] for name in names if name in lies_in)]
            is_old = [mask[its_numbers] for mask in masks]
            gains.append(len(its_numbers) - np.any(is_old, axis=0).sum())
        return np.array(gains, int)

    def not_yet_counted(
        self, pairs: Indices, counted: Sequence[Sequence[str]], documents: Mapping[str, bytes]
    ) -> Array:
        """Return [pairs]: each pair's support, without the documents already counted for it.

        `counted[i]` has the ids of the earlier corpora that were counted for `pairs[i]`, and
        `documents` maps each such id to that corpus's fingerprints.

        The documents are split into parts by which earlier corpora hold them, and by whether they
        are repeats. Every part but the largest may be counted again, and the largest follows from
        the total. So a corpus that is all new or all old needs no second count.
        """
        text, earlier = self._text, list(documents)
        kinds, part_of, sizes = np.unique(
            np.column_stack([self._is_repeat, *self._lying_in(documents).values()]),
            axis=0,
            return_inverse=True,
            return_counts=True,
        )
        has_counted = [[True, *(name in names for name in earlier)] for names in counted]
        is_new = ~(np.array(has_counted, bool).reshape(len(pairs), kinds.shape[1]) @ kinds.T)

        largest = sizes.argmax()
        total = text.counted.counts[pairs].sum(axis=1) * is_new[:, largest]
        for part in range(len(kinds)):
            if (sign := is_new[:, part].astype(int) - is_new[:, largest]).any():
                numbers = np.flatnonzero(part_of == part).tolist()
                in_part = count_pairs(text.corpus.documents(numbers), text.linker)
                found, rows = find(in_part.keys, text.counted.keys[pairs])
                total[found] += sign[found] * in_part.counts[rows[found]].sum(axis=1)
        return np.asarray(total)

    def _lying_in(self, documents: Mapping[str, bytes]) -> dict[str, Mask]:
        """Say for each earlier corpus which of this corpus's documents it holds."""
        return {
            name: find(np.frombuffer(fingerprints, _STORED_AS), self._fingerprints)[0]
            for name, fingerprints in documents.items()
        }
