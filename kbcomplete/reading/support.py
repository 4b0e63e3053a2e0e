"""Counting each document once, however many files and corpora it comes in."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from kbcomplete.reading.cooccurrence import count_pairs
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.util.arrays import Array, find

_STORED_AS = np.dtype("<i8")


class Support:
    def __init__(self, text: LinkedCorpus) -> None:
        self._text = text
        self._fingerprints = np.fromiter(text.corpus.fingerprints(), _STORED_AS)
        distinct, first = np.unique(self._fingerprints, return_index=True)
        self._is_repeat = np.ones(len(self._fingerprints), bool)
        self._is_repeat[first] = False
        #: What the graph keeps of the corpus, and its id there.
        self.documents = distinct.tobytes()
        self.corpus = hashlib.sha256(self.documents).hexdigest()[:12]

    def of(self, pairs: Array) -> Array:
        """The distinct documents in which each pair meets. `pairs` are rows of the counts."""
        return self.beyond(pairs, [[]] * len(pairs), {})

    def beyond(
        self, pairs: Array, counted: Sequence[Sequence[str]], documents: Mapping[str, bytes]
    ) -> Array:
        """The same, less those in the corpora that each pair has `counted`, which have `documents`.

        The corpus falls into parts that lie in the same earlier corpora. Each but the largest is
        counted again, so a corpus that is all new or all old costs nothing.
        """
        text, earlier = self._text, list(documents)
        lies_in = [
            find(np.frombuffer(documents[name], _STORED_AS), self._fingerprints)[0]
            for name in earlier
        ]
        kinds, part_of, sizes = np.unique(
            np.column_stack([self._is_repeat, *lies_in]),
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
                found, places = find(in_part.keys, text.counted.keys[pairs])
                total[found] += sign[found] * in_part.counts[places[found]].sum(axis=1)
        return np.asarray(total)
