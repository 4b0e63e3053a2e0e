"""Concepts with the same stems are a family: swim, swimming, swimmers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse

from kbcomplete.arrays import Array
from kbcomplete.graph.concepts import concepts_starting_with
from kbcomplete.graph.connection import Graph
from kbcomplete.model.echoes import CountsByKey
from kbcomplete.text.stems import spellings, stems

Stems = tuple[str, ...]


class Families:
    """What the graph names like some concepts. It does not depend on which are asked together."""

    def __init__(self, graph: Graph, concepts: Array, names: Sequence[str]) -> None:
        self._numbers: dict[Stems, int] = {}
        #: By the concept's place: its family's number.
        self.of = np.array(
            [self._numbers.setdefault(stems(name), len(self._numbers)) for name in names], np.int64
        )
        guesses = {word: spellings(word) for word in set(map(_first_word, names))}
        first_words = sorted(set().union(*guesses.values()))
        found = concepts_starting_with(graph, first_words, proposed=False)
        forms: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        phrases: defaultdict[str, list[int]] = defaultdict(list)
        for name, concept in sorted(found.items()):
            words, first = stems(name), _first_word(name)
            if words in self._numbers:
                forms[self._numbers[words]].append((first, concept))
            phrases[first] += [family for family, _ in self._inside(words[1:])]

        own = list(enumerate(zip(concepts.tolist(), names, self.of.tolist(), strict=True)))
        pairs = [
            (place, form)
            for place, (concept, name, family) in own
            for first, form in forms[family]
            if form != concept and first in guesses[_first_word(name)]
        ]
        #: [2, forms]: a concept's place, and the id of another form of it.
        self.forms = np.array(pairs, np.int64).reshape(-1, 2).T
        keys = np.array(
            [place << 32 | other for place, (_, name, _) in own for other in phrases.get(name, ())],
            np.int64,
        )
        self._compounds = CountsByKey(keys, np.zeros_like(keys), np.ones(len(keys)), 1)

    def compounds(self, one: Array, other: Array) -> Array:
        """How many concepts start with `one` and go on to name `other`, as `tennis ball` does."""
        return np.asarray(self._compounds[one << 32 | self.of[other]].toarray()[:, 0])

    def family_of(self, names: Sequence[str]) -> Array:
        """Each name's family, or -1."""
        return np.array([self._numbers.get(stems(name), -1) for name in names], np.int64)

    def naming(self, rows: Array, names: Sequence[str]) -> scipy.sparse.csr_array:
        """As `Echoes` takes it, for the rows that have these names."""
        count = len(self._numbers)
        entries = [
            (row, family + count * (rest > 0), max(rest, 1) ** -0.5)
            for row, name in zip(rows.tolist(), names, strict=True)
            for family, rest in self._inside(stems(name))
        ]
        *at, weights = np.array(entries).reshape(-1, 3).T
        shape = (rows.max(initial=0) + 1, 2 * count)
        return scipy.sparse.csr_array((weights, np.array(at, np.int64)), shape)

    def _inside(self, words: Stems) -> Iterator[tuple[int, int]]:
        """The families that are a run of `words`, and how many words each leaves."""
        size = len(words)
        runs = (words[start:end] for start in range(size) for end in range(start + 1, size + 1))
        for run in dict.fromkeys(runs):
            if run in self._numbers:
                yield self._numbers[run], size - len(run)


def _first_word(name: str) -> str:
    return name.partition(" ")[0]
