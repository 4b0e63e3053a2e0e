"""What the model learns from: linked and unlinked pairs, from the corpus and from the graph."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import MOST_EDGES_READ, fetch_subgraph
from kbcomplete.graph.concepts import best_connected, concept_details
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.sampling.sampler import Neo4jSampler
from kbcomplete.reading.cooccurrence import count_pairs
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.training.graph_model.negative_sampling import sampling_rates
from kbcomplete.training.graph_model.reviewed import read_reviewed
from kbcomplete.util.arrays import Array, find, pair_ends, pair_keys, scramble

#: A round hides its own targets, so more rounds leave more of the graph to look at.
ROUNDS = 8
FEWEST_LINKED_PAIRS = 20

#: Of the concepts that join the corpus's.
_MOST_EDGES = 700_000
_MOST_LINKED_A_SOURCE = 120_000
#: The share of a source's pairs that is held out, and the most linked ones that this may be.
_VALIDATION_SHARE, _MOST_VALIDATION = 0.1, 1500
#: Unlinked pairs that are kept for each linked one, and the most of them from one source.
_CORPUS_RATIO, _GRAPH_RATIO, _GRAPH_ONLY_RATIO, _MOST_UNLINKED = 18, 2, 6, 450_000
#: The facts worth finding are among the unlinked pairs, so each is left out of most epochs.
_UNLINKED_AN_EPOCH = 1 / 3
#: The odds that a pair which meets in text is linked, for a model that has seen no text.
_ASSUMED_ODDS = 1 / 20
#: This share of the concepts with few facts loses them all, to stand in for new concepts.
_CUT_OFF_SHARE, _CUT_OFF_DEGREE = 0.05, 60


class Round(NamedTuple):
    #: Of `Examples.pairs`.
    rows: Array
    #: See `Targets.sampling_shift`.
    shifts: Array
    #: The sorted keys of the pairs whose edges no input of this round may see.
    masked: Array


class _Source(NamedTuple):
    pairs: Pairs
    shifts: Array
    held_out: Array


class Examples:
    def __init__(self, inputs: ModelInputs, well_connected: int) -> None:
        graph, text, self._seed = inputs.graph, inputs.text, inputs.settings.seed
        self._random = random = np.random.default_rng(self._seed)
        self._salt = int(random.integers(2**62))
        reviewed, self._rejected = read_reviewed(graph, inputs.relations)
        concepts = np.union1d(inputs.corpus_concepts, _well_connected(inputs, well_connected))
        concepts = np.union1d(concepts, reviewed).astype(int)
        concepts = np.setdiff1d(concepts, list(inputs.new_concepts))
        degrees = np.array(concept_details(graph, concepts.tolist()).degrees)
        concepts, degrees = concepts[degrees > 0], degrees[degrees > 0]
        self.known = known = index_facts(graph, concepts, inputs.relations)
        if len(known.keys) < FEWEST_LINKED_PAIRS:
            raise ModelError(
                f"The graph links only {len(known.keys)} pairs of English concepts, too few to "
                f"learn from (at least {FEWEST_LINKED_PAIRS}). Load more of ConceptNet."
            )
        self.uses_text = text is not None and text.can_teach(known)
        from_corpus = Pairs.without_text(known.keys[:0])
        if text and self.uses_text:
            from_corpus = Pairs.joined(list(_sizes(text, random)))
            if not inputs.settings.reads_text:
                from_corpus = Pairs.without_text(from_corpus.keys)
            from_corpus = from_corpus[np.isin(pair_ends(from_corpus.keys).T, concepts).min(axis=0)]
        in_corpus = np.isin(known.keys, from_corpus.keys)
        corpus_below, graph_below = (
            self._held_out_below(known.keys[source]) for source in (in_corpus, ~in_corpus)
        )
        is_hidden = self._hash(known.keys) < np.where(in_corpus, corpus_below, graph_below)

        cut_off = concepts[(self._hash(concepts) < _CUT_OFF_SHARE) & (degrees <= _CUT_OFF_DEGREE)]
        hop = Neo4jSampler(graph).hop(cut_off, _CUT_OFF_DEGREE)
        their_keys = pair_keys(np.repeat(cut_off, hop.counts), hop.neighbours)
        #: No input of training sees the edges of the held-out pairs or of the cut-off concepts.
        self.subgraph = fetch_subgraph(
            inputs,
            concepts,
            hidden=np.union1d(known.keys[is_hidden], their_keys),
            words=text.vocabulary if text and self.uses_text else (),
        )

        unlinked = self._unlinked(known.keys[~is_hidden])
        if text:  # the corpus's pairs are what will be mined, and only come as its own examples
            unlinked = unlinked[~find(text.counted.keys, unlinked)[0]]
        rejected = np.setdiff1d(self._rejected.keys, np.union1d(known.keys, from_corpus.keys))
        rejected = rejected[np.isin(pair_ends(rejected), concepts).all(axis=1)]
        unlinked = unlinked[~self._rejected.links(unlinked)]
        from_graph = Pairs.without_text(
            np.concatenate([known.keys[~in_corpus], unlinked, rejected])
        )
        odds = max((~in_corpus).sum(), 1) / max(len(unlinked), 1)
        ratio = _GRAPH_RATIO if self.uses_text else _GRAPH_ONLY_RATIO
        sources = [
            self._drawn(from_corpus, _CORPUS_RATIO, corpus_below, 0.0),
            self._drawn(from_graph, ratio, graph_below, np.log(odds / _ASSUMED_ODDS)),
        ]
        self.pairs = Pairs.joined([source.pairs for source in sources])
        self._shifts = np.concatenate([source.shifts for source in sources]).astype(np.float32)
        self._held_out = np.concatenate([source.held_out for source in sources])
        self._linked = known.links(self.pairs.keys)
        certain = self._linked | self._rejected.links(self.pairs.keys)
        self._rates = np.where(certain, 1.0, _UNLINKED_AN_EPOCH) * ~self._held_out
        self.pairs_an_epoch = int(self._rates.sum())
        self.corpus_pairs_an_epoch = int(self._rates[: len(sources[0].pairs)].sum())

    def labels(self, keys: Array) -> Array:
        """As `Targets.facts`."""
        known = self.known.of(keys)
        return known.astype(np.float32) - (self._rejected.of(keys) & ~known)

    def validation(self) -> Round:
        """Pairs that no training round shows, as targets or as edges."""
        rows = np.flatnonzero(self._held_out)
        return Round(rows, self._shifts[rows], self.pairs.keys[:0])

    def epoch(self, number: int) -> Iterator[Round]:
        random = np.random.default_rng([self._seed, 1, number])
        rows = np.flatnonzero(random.random(len(self._rates)) < self._rates)
        # Pairs that share a window share a round, so that it is encoded once an epoch.
        groups = np.where(self.pairs.has_text[rows], self.pairs[rows].windows(), -1 - rows)
        round_of_row = (scramble(groups, int(random.integers(2**62))) * ROUNDS).astype(int)
        for part in range(ROUNDS):
            chosen = rows[round_of_row == part]
            shifts = self._shifts[chosen] - np.float32(np.log(_UNLINKED_AN_EPOCH))
            yield Round(chosen, shifts, np.unique(self.pairs.keys[chosen[self._linked[chosen]]]))

    def _drawn(self, pairs: Pairs, ratio: int, held_out_below: float, shift: float) -> _Source:
        linked = self.known.links(pairs.keys)
        linked_rate = min(1.0, _MOST_LINKED_A_SOURCE / max(linked.sum(), 1))
        wanted = min(int(ratio * linked.sum() * linked_rate), _MOST_UNLINKED)
        rates = sampling_rates(pairs, linked, self.subgraph, wanted, self._random)
        kept = self._random.random(len(pairs)) < np.where(linked, linked_rate, rates)
        rejected = self._rejected.links(pairs.keys) & ~linked
        kept |= rejected
        shifts = shift + np.log(linked_rate / rates[kept])
        held_out = (self._hash(pairs.keys) < held_out_below) & ~rejected
        return _Source(pairs[kept], shifts, held_out[kept])

    def _unlinked(self, links: Array) -> Array:
        """Unlinked pairs of concepts as common as those of `links`; half are two hops apart."""
        edges = np.concatenate([pair_ends(links), pair_ends(links)[:, ::-1]])
        middle, end = edges[np.argsort(edges[:, 0], kind="stable")].T
        count = 8 * min(len(links), _MOST_LINKED_A_SOURCE)
        one, other = self._random.integers(len(end), size=(2, count))
        near = middle[one[::2]]
        other[::2] = self._random.integers(
            np.searchsorted(middle, near), np.searchsorted(middle, near + 1)
        )
        keys = pair_keys(end[one], end[other])[end[one] != end[other]]
        return keys[~self.known.links(keys)]

    def _held_out_below(self, links: Array) -> float:
        held = min(max(2, int(_VALIDATION_SHARE * len(links))), _MOST_VALIDATION)
        return float(np.sort(self._hash(links))[held]) if len(links) > held else 0.0

    def _hash(self, keys: Array) -> Array:
        return scramble(keys, self._salt)


def _well_connected(inputs: ModelInputs, count: int) -> Array:
    """The best connected concepts, thinned evenly where their neighbours are too many to embed."""
    ids = np.array(best_connected(inputs.graph, count), int)
    if count >= inputs.state.concepts:
        return ids
    edges = np.minimum(concept_details(inputs.graph, ids.tolist()).degrees, MOST_EDGES_READ).sum()
    return ids[scramble(ids) < _MOST_EDGES / max(edges, 1)]


def _sizes(text: LinkedCorpus, random: np.random.Generator) -> Iterator[Pairs]:
    """The corpus, then parts of it down to a few documents, each counted as a corpus by itself."""
    yield Pairs.from_corpus(text.counted)
    size, copies = len(text.corpus) // 16, 1
    while size:
        for _ in range(copies):
            numbers = np.sort(random.choice(len(text.corpus), size, replace=False)).tolist()
            yield Pairs.from_corpus(count_pairs(text.corpus.documents(numbers), text.linker))
        size, copies = size // 8, copies * 4
