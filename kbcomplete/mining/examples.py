"""What the model learns from: linked and unlinked pairs, from the corpus and from the graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbcomplete.arrays import Array, find, pair_ends, pair_keys
from kbcomplete.errors import ModelError
from kbcomplete.graph.concepts import best_connected
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.linked_corpus import LinkedCorpus
from kbcomplete.mining.pairs import Pairs
from kbcomplete.text.cooccurrence import count_pairs

#: A round hides its own targets, so more rounds leave more of the graph to look at.
ROUNDS = 8
#: With fewer linked pairs than this, a corpus would teach the text side only noise.
FEWEST_FOR_TEXT = 200
FEWEST_LINKED_PAIRS = 20

#: These join the corpus's concepts, so that a small corpus does not make a weak model.
_BEST_CONNECTED = 5000
_MOST_LINKED_A_SOURCE = 60_000
_VALIDATION_SHARE, _MOST_VALIDATION = 0.1, 4000
#: Unlinked pairs for each linked one, an epoch.
_CORPUS_RATIO, _GRAPH_RATIO, _GRAPH_ONLY_RATIO = 8, 1, 4
#: The facts worth finding are among the unlinked pairs, so none is shown in most epochs.
_HIGHEST_RATE = 0.4
#: The odds that a pair which meets in text is linked, for a model that has seen no text.
_ASSUMED_ODDS = 1 / 20


class Round(NamedTuple):
    pairs: Pairs
    #: See `Targets.sampling_shift`.
    shifts: Array
    #: The keys of the pairs whose edges no input of this round may see.
    masked: Array


def teaches_text(text: LinkedCorpus, known: KnownFacts) -> bool:
    return int(known.links(text.counted.keys).sum()) >= FEWEST_FOR_TEXT


class Examples:
    def __init__(self, graph: Graph, text: LinkedCorpus, seed: int) -> None:
        self._seed = seed
        random = np.random.default_rng(seed)
        concepts = np.union1d(text.concepts, best_connected(graph, _BEST_CONNECTED))
        self.known = known = KnownFacts(graph, concepts)
        if len(known.keys) < FEWEST_LINKED_PAIRS:
            raise ModelError(
                f"The graph links only {len(known.keys)} pairs of English concepts, too few to "
                f"learn from (at least {FEWEST_LINKED_PAIRS}). Load more of ConceptNet."
            )
        self.uses_text = teaches_text(text, known)
        nothing = Pairs.without_text(known.keys[:0])
        #: The pairs of the corpus, and of smaller and smaller parts of it.
        self.corpus_pairs = Pairs.joined(list(_sizes(text, random))) if self.uses_text else nothing
        self._corpus_keys = text.counted.keys
        self._is_linked = known.links(self.corpus_pairs.keys)
        self._graph_keys = np.setdiff1d(known.keys, self.corpus_pairs.keys)
        self._graph_ratio = _GRAPH_RATIO if self.uses_text else _GRAPH_ONLY_RATIO

        linked = int(self._is_linked.sum())
        unlinked = len(self.corpus_pairs) - linked
        self._linked_rate = min(1.0, _MOST_LINKED_A_SOURCE / max(linked, 1))
        wanted = _CORPUS_RATIO * linked * self._linked_rate
        self._unlinked_rate = min(_HIGHEST_RATE, max(wanted, 1) / max(unlinked, 1))
        graph_pairs = min(len(self._graph_keys), _MOST_LINKED_A_SOURCE)
        self._graph_rate = graph_pairs / max(len(self._graph_keys), 1)
        self.corpus_pairs_an_epoch = int(
            linked * self._linked_rate + unlinked * self._unlinked_rate
        )
        self.pairs_an_epoch = self.corpus_pairs_an_epoch + graph_pairs * (1 + self._graph_ratio)

        held = max(2, min(int(_VALIDATION_SHARE * len(known.keys)), _MOST_VALIDATION))
        self._salt = random.integers(2**62, dtype=np.uint64)
        self._validation_below = np.sort(self._hash(known.keys))[held]
        is_hidden = self._is_held_out(known.keys)
        self._hidden = known.keys[is_hidden]
        ends = pair_ends(known.keys[~is_hidden])
        edges = np.concatenate([ends, ends[:, ::-1]])
        #: The links that training may see, both ways, sorted by their first concept.
        self._visible_edges = edges[np.argsort(edges[:, 0], kind="stable")]

    def validation(self) -> Round:
        """Pairs that no training round shows, as targets or as edges."""
        random = np.random.default_rng([self._seed, 0])
        rows = self._corpus_rows(random, held_out=True)
        keys = self._graph_keys[self._is_held_out(self._graph_keys)]
        if len(rows):  # the model is for pairs that meet in text
            keys = keys[: max(0, _MOST_VALIDATION // 4 - int(self._is_linked[rows].sum()))]
        return self._round(rows, keys, random, held_out=True)

    def epoch(self, number: int) -> Iterator[Round]:
        random = np.random.default_rng([self._seed, 1, number])
        rows = self._corpus_rows(random, held_out=False)
        # Pairs that share a window share a round, so that it is encoded once an epoch.
        windows, window = np.unique(self.corpus_pairs[rows].windows(), return_inverse=True)
        round_of_row = random.integers(ROUNDS, size=len(windows))[window]
        keys = random.permutation(self._graph_keys[~self._is_held_out(self._graph_keys)])
        keys = keys[: int(len(keys) * self._graph_rate)]
        for part in range(ROUNDS):
            yield self._round(
                rows[round_of_row == part], keys[part::ROUNDS], random, held_out=False
            )

    def _corpus_rows(self, random: np.random.Generator, *, held_out: bool) -> Array:
        rates = np.where(self._is_linked, self._linked_rate, self._unlinked_rate)
        rows = np.flatnonzero(random.random(len(rates)) < rates)
        return rows[self._is_held_out(self.corpus_pairs.keys[rows]) == held_out]

    def _round(
        self, rows: Array, graph_keys: Array, random: np.random.Generator, *, held_out: bool
    ) -> Round:
        unlinked = self._unlinked(len(graph_keys) * self._graph_ratio, random, held_out=held_out)
        from_graph = Pairs.without_text(np.concatenate([graph_keys, unlinked]))
        pairs = Pairs.joined([self.corpus_pairs[rows], from_graph])
        corpus_shift = np.log(self._linked_rate / self._unlinked_rate)
        graph_shift = -np.log(self._graph_ratio * _ASSUMED_ODDS)
        shifts = np.where(pairs.has_text, corpus_shift, graph_shift).astype(np.float32)
        masked = np.union1d(self._hidden, pairs.keys[self.known.links(pairs.keys)])
        return Round(pairs, shifts, masked)

    def _unlinked(self, count: int, random: np.random.Generator, *, held_out: bool) -> Array:
        """Unlinked pairs of concepts as common as those of linked pairs; a third two hops apart."""
        middle, end = self._visible_edges.T
        share = len(self._hidden) / len(self.known.keys) if held_out else 1
        one = random.integers(len(end), size=int(2 * count / share))
        other = random.integers(len(end), size=len(one))
        near = middle[one[::3]]
        other[::3] = random.integers(
            np.searchsorted(middle, near), np.searchsorted(middle, near + 1)
        )
        keys = pair_keys(end[one], end[other])[end[one] != end[other]]
        keys = keys[self._is_held_out(keys) == held_out]
        # The corpus's pairs are what will be mined, and only come as its own examples.
        return keys[~self.known.links(keys) & ~find(self._corpus_keys, keys)[0]][:count]

    def _is_held_out(self, keys: Array) -> Array:
        return np.asarray(self._hash(keys) < self._validation_below)

    def _hash(self, keys: Array) -> Array:
        mixed = (keys.astype(np.uint64) + self._salt) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed ^ mixed >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)


def _sizes(text: LinkedCorpus, random: np.random.Generator) -> Iterator[Pairs]:
    """The corpus, then parts of it down to a few documents, each counted as a corpus by itself."""
    yield Pairs.from_corpus(text.counted)
    size, copies = len(text.corpus) // 16, 1
    while size:
        for _ in range(copies):
            numbers = np.sort(random.choice(len(text.corpus), size, replace=False)).tolist()
            yield Pairs.from_corpus(count_pairs(text.corpus.documents(numbers), text.linker))
        size, copies = size // 8, copies * 4
