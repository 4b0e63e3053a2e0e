"""Draws the graph model's training examples: linked and unlinked pairs, from corpus and graph."""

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
from kbcomplete.util.arrays import (
    Array,
    ConceptIds,
    Indices,
    Mask,
    PairKeys,
    find,
    pair_ends,
    pair_keys,
    scramble,
)

#: An epoch has this many rounds. Each masks the edges of its own linked pairs, so more rounds leave
#: more of the graph visible.
ROUNDS = 8
FEWEST_LINKED_PAIRS = 20

#: The well-connected concepts that are added to the corpus's have about this many edges at most.
_MOST_EDGES = 700_000
#: Training on the graph alone embeds at most this many concepts, a sixth of English ConceptNet.
_MOST_EMBEDDED = 180_000
#: Examples come from two sources, the corpus and the graph. Each gives about this many linked pairs
#: at most.
_MOST_LINKED_PER_SOURCE = 120_000
#: The share of a source's pairs that is held out, and the most linked pairs that are held out.
_VALIDATION_SHARE, _MOST_VALIDATION = 0.1, 1500
#: The unlinked pairs kept for each linked one: from the corpus, from the graph, and from the graph
#: when it is the only source. The last number is the most that one source gives.
_CORPUS_RATIO, _GRAPH_RATIO, _GRAPH_ONLY_RATIO, _MOST_UNLINKED = 18, 2, 6, 450_000
#: Some unlinked pairs are true facts that the graph lacks. Showing each in only a third of the
#: epochs keeps the model from memorising them as false.
_UNLINKED_PER_EPOCH = 1 / 3
#: A model that has seen no text assumes these odds that two co-occurring concepts are linked.
_ASSUMED_ODDS = 1 / 20
#: This share of the concepts with at most this many facts loses all its edges, to stand in for new
#: concepts.
_CUT_OFF_SHARE, _CUT_OFF_DEGREE = 0.05, 60


class Round(NamedTuple):
    """Holds a part of an epoch, whose pairs are all read with the same edges masked."""

    #: The round's rows of `Examples.pairs`.
    rows: Indices
    #: [rows]: the values for `Targets.sampling_shift`.
    shifts: Array
    #: The sorted keys of the pairs whose edges no input of this round may see.
    masked: PairKeys


class _Source(NamedTuple):
    """Holds the pairs drawn from the corpus or the graph, each with its sampling shift."""

    pairs: Pairs
    shifts: Array
    held_out: Mask


class Examples:
    """Draws the training and validation pairs, and deals them out in epochs and rounds.

    The pairs are among the corpus's concepts, the ends of reviewed candidates, and up to
    `well_connected` of the graph's best connected concepts.
    """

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
        # An audit accepts facts on the model's own word, so they would teach it only that.
        self.known = known = index_facts(graph, concepts, inputs.relations, audited=False)
        if len(known.keys) < FEWEST_LINKED_PAIRS:
            raise ModelError(
                f"The graph links only {len(known.keys)} pairs of English concepts, too few to "
                f"learn from (at least {FEWEST_LINKED_PAIRS}). Load more facts."
            )
        self.uses_text = text is not None and text.can_teach(known)
        from_corpus = Pairs.without_text(known.keys[:0])
        if text and self.uses_text:
            from_corpus = Pairs.joined(list(_pairs_at_each_size(text, random)))
            if not inputs.settings.reads_text:
                from_corpus = Pairs.without_text(from_corpus.keys)
            from_corpus = from_corpus[np.isin(pair_ends(from_corpus.keys).T, concepts).min(axis=0)]
        in_corpus = np.isin(known.keys, from_corpus.keys)
        corpus_below, graph_below = (
            self._held_out_threshold(known.keys[source]) for source in (in_corpus, ~in_corpus)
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
            words=text.vocabulary if text and self.uses_text and inputs.settings.is_paper else (),
            most_embedded=None if self.uses_text else _MOST_EMBEDDED,
        )

        unlinked = self._draw_unlinked(known.keys[~is_hidden])
        # The corpus's pairs are what will be mined, so they are never negatives of the graph.
        if text:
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
            self._sample_source(from_corpus, _CORPUS_RATIO, corpus_below, 0.0),
            self._sample_source(from_graph, ratio, graph_below, np.log(odds / _ASSUMED_ODDS)),
        ]
        self.pairs = Pairs.joined([source.pairs for source in sources])
        self._shifts = np.concatenate([source.shifts for source in sources]).astype(np.float32)
        self._held_out = np.concatenate([source.held_out for source in sources])
        self._linked = known.links(self.pairs.keys)
        certain = self._linked | self._rejected.links(self.pairs.keys)
        self._rates = np.where(certain, 1.0, _UNLINKED_PER_EPOCH) * ~self._held_out
        self.pairs_per_epoch = int(self._rates.sum())
        self.corpus_pairs_per_epoch = int(self._rates[: len(sources[0].pairs)].sum())

    def labels(self, keys: PairKeys) -> Array:
        """Return [2, pairs, relations]: 1 for a known fact, -1 for a rejected one, and else 0."""
        known = self.known.of(keys)
        return known.astype(np.float32) - (self._rejected.of(keys) & ~known)

    def validation(self) -> Round:
        """Return the held-out pairs, which training sees neither as targets nor as edges."""
        rows = np.flatnonzero(self._held_out)
        return Round(rows, self._shifts[rows], self.pairs.keys[:0])

    def epoch(self, number: int) -> Iterator[Round]:
        """Yield an epoch's rounds, which hold about a third of the unlinked pairs and all others.

        Pairs with a rejected fact are in every epoch, and held-out pairs are in none.
        """
        random = np.random.default_rng([self._seed, 1, number])
        rows = np.flatnonzero(random.random(len(self._rates)) < self._rates)
        # Pairs that share a window share a round, so that it is encoded once an epoch.
        groups = np.where(self.pairs.has_text[rows], self.pairs[rows].windows(), -1 - rows)
        round_of_row = (scramble(groups, int(random.integers(2**62))) * ROUNDS).astype(int)
        for part in range(ROUNDS):
            chosen = rows[round_of_row == part]
            shifts = self._shifts[chosen] - np.float32(np.log(_UNLINKED_PER_EPOCH))
            yield Round(chosen, shifts, np.unique(self.pairs.keys[chosen[self._linked[chosen]]]))

    def _sample_source(
        self, pairs: Pairs, ratio: int, held_out_below: float, shift: float
    ) -> _Source:
        """Sample one source's linked pairs, and about `ratio` hard negatives for each of them.

        A pair's sampling shift is `shift` + log(its rate if linked / its rate if unlinked). Pairs
        whose hash is below `held_out_below` are held out. An unlinked pair with a rejected fact is
        always kept, and never held out.
        """
        linked = self.known.links(pairs.keys)
        linked_rate = min(1.0, _MOST_LINKED_PER_SOURCE / max(linked.sum(), 1))
        wanted = min(int(ratio * linked.sum() * linked_rate), _MOST_UNLINKED)
        rates = sampling_rates(pairs, linked, self.subgraph, wanted, self._random)
        kept = self._random.random(len(pairs)) < np.where(linked, linked_rate, rates)
        rejected = self._rejected.links(pairs.keys) & ~linked
        kept |= rejected
        shifts = shift + np.log(linked_rate / rates[kept])
        held_out = (self._hash(pairs.keys) < held_out_below) & ~rejected
        return _Source(pairs[kept], shifts, held_out[kept])

    def _draw_unlinked(self, links: PairKeys) -> PairKeys:
        """Draw unlinked pairs, each concept in proportion to its degree in `links`.

        Half of the draws are two hops apart, and the other half are independent.
        """
        edges = np.concatenate([pair_ends(links), pair_ends(links)[:, ::-1]])
        middle, end = edges[np.argsort(edges[:, 0], kind="stable")].T
        count = 8 * min(len(links), _MOST_LINKED_PER_SOURCE)
        one, other = self._random.integers(len(end), size=(2, count))
        near = middle[one[::2]]
        other[::2] = self._random.integers(
            np.searchsorted(middle, near), np.searchsorted(middle, near + 1)
        )
        keys = pair_keys(end[one], end[other])[end[one] != end[other]]
        return keys[~self.known.links(keys)]

    def _held_out_threshold(self, links: PairKeys) -> float:
        """Return the hash below which a source's pairs are held out, given its linked pairs."""
        held = min(max(2, int(_VALIDATION_SHARE * len(links))), _MOST_VALIDATION)
        return float(np.sort(self._hash(links))[held]) if len(links) > held else 0.0

    def _hash(self, keys: PairKeys | ConceptIds) -> Array:
        """Return a number in [0, 1) for each key, which depends only on the key and the seed."""
        return scramble(keys, self._salt)


def _well_connected(inputs: ModelInputs, count: int) -> ConceptIds:
    """Return the `count` best connected concepts, thinned evenly if they have too many edges.

    Every neighbour has to be embedded. A `count` that covers the whole graph is never thinned.
    """
    ids = np.array(best_connected(inputs.graph, count), int)
    if count >= inputs.state.concepts:
        return ids
    edges = np.minimum(concept_details(inputs.graph, ids.tolist()).degrees, MOST_EDGES_READ).sum()
    return ids[scramble(ids) < _MOST_EDGES / max(edges, 1)]


def _pairs_at_each_size(text: LinkedCorpus, random: np.random.Generator) -> Iterator[Pairs]:
    """Yield the pairs of the whole corpus, then of ever smaller random samples of its documents.

    Each sample is counted as a corpus by itself, so that one model serves corpora of any size.
    There is one sample of a 16th, then four of a 128th, and so on down to a few documents.
    """
    yield Pairs.from_corpus(text.counted)
    size, copies = len(text.corpus) // 16, 1
    while size:
        for _ in range(copies):
            numbers = np.sort(random.choice(len(text.corpus), size, replace=False)).tolist()
            yield Pairs.from_corpus(count_pairs(text.corpus.documents(numbers), text.linker))
        size, copies = size // 8, copies * 4
