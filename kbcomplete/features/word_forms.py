"""Groups the concepts that are forms of one word or phrase, such as swim, swimming and swimmers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import scipy.sparse
import torch

from kbcomplete.features.paraphrases import CountsByKey
from kbcomplete.graph.concepts import concepts_starting_with
from kbcomplete.graph.connection import Graph
from kbcomplete.model.adjacency import ROW_BITS
from kbcomplete.model.device import CPU
from kbcomplete.reading.stems import spellings, stems
from kbcomplete.util.arrays import Array, ConceptIds, Indices

Stems = tuple[str, ...]


class WordForms:
    """Sorts a subgraph's nodes into stem groups, each of the concepts with the same stems.

    `guesses` maps the first word of each node's name to its possible word forms. `found` has the
    ids, by name, of the graph's concepts that begin with one of those. What a node gets does not
    depend on which other nodes there are.
    """

    def __init__(
        self,
        concepts: ConceptIds,
        names: Sequence[str],
        guesses: Mapping[str, set[str]],
        found: Mapping[str, int],
    ) -> None:
        self._numbers: dict[Stems, int] = {}
        #: [nodes]: the number of each node's stem group.
        self.groups = np.array(
            [self._numbers.setdefault(stems(name), len(self._numbers)) for name in names], np.int64
        )
        members: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        groups_after: defaultdict[str, list[int]] = defaultdict(list)
        for name, concept in sorted(found.items()):
            words, first = stems(name), _first_word(name)
            if words in self._numbers:
                members[self._numbers[words]].append((first, concept))
            groups_after[first] += [group for group, _ in self._groups_inside(words[1:])]

        nodes = list(enumerate(zip(concepts.tolist(), names, self.groups.tolist(), strict=True)))
        forms = [
            (node, form)
            for node, (concept, name, group) in nodes
            for first, form in members[group]
            if form != concept and first in guesses[_first_word(name)]
        ]
        #: [2, forms]: a node, and the id of another concept in its stem group.
        self.other_forms = np.array(forms, np.int64).reshape(-1, 2).T
        keys = np.array(
            [
                node << ROW_BITS | group
                for node, (_, name, _) in nodes
                for group in groups_after.get(name, ())
            ],
            np.int64,
        )
        self._compounds = CountsByKey(keys, np.zeros_like(keys), np.ones(len(keys)), 1, CPU)

    def compounds(self, one: Indices, other: Indices) -> Array:
        """Count the concepts that start with `one` and then name `other`, like `tennis ball`."""
        return self._compounds[torch.from_numpy(one << ROW_BITS | self.groups[other])].numpy()[:, 0]

    def groups_of(self, names: Sequence[str]) -> Indices:
        """Return each name's stem group, or -1 where no node has its stems."""
        return np.array([self._numbers.get(stems(name), -1) for name in names], np.int64)

    def naming(self, rows: Indices, names: Sequence[str]) -> scipy.sparse.csr_array:
        """Return [rows, 2 * groups]: which stem groups the names of these table rows hold.

        The first half is 1 where a name is a form of the group. The second half is for a name
        that contains one, and is 1 / sqrt(the number of its other words).
        """
        count = len(self._numbers)
        entries = [
            (row, group + count * (rest > 0), max(rest, 1) ** -0.5)
            for row, name in zip(rows.tolist(), names, strict=True)
            for group, rest in self._groups_inside(stems(name))
        ]
        *at, weights = np.array(entries).reshape(-1, 3).T
        shape = (rows.max(initial=0) + 1, 2 * count)
        return scipy.sparse.csr_array((weights, np.array(at, np.int64)), shape)

    def _groups_inside(self, words: Stems) -> Iterator[tuple[int, int]]:
        """Yield each group whose stems are a run of `words`, with the number of words left over."""
        size = len(words)
        runs = (words[start:end] for start in range(size) for end in range(start + 1, size + 1))
        for run in dict.fromkeys(runs):
            if run in self._numbers:
                yield self._numbers[run], size - len(run)


def find_word_forms(graph: Graph, concepts: ConceptIds, names: Sequence[str]) -> WordForms:
    """Fetch the other word forms of these concepts, and the compounds that begin with them."""
    guesses = {word: spellings(word) for word in set(map(_first_word, names))}
    found = concepts_starting_with(graph, sorted(set().union(*guesses.values())))
    return WordForms(concepts, names, guesses, found)


def _first_word(name: str) -> str:
    return name.partition(" ")[0]
