"""Build a data set as the paper's section 3 does, and split it at random or by pair of words."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import is_content_word
from kbcomplete.errors import InputError
from kbcomplete.facts import concept_uri
from kbcomplete.graph.concepts import ids_by_uri
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import facts_among
from kbcomplete.relations import RELATIONS
from kbcomplete.util.arrays import (
    Array,
    ConceptIds,
    Indices,
    Mask,
    PairKeys,
    find,
    pair_keys,
    ranges,
    scramble,
)

PARTS = TRAIN, DEV, TEST = ("train", "dev", "test")
#: The paper's labels are ConceptNet's relations, whatever others a graph has.
LABELS = ("None", *(relation.name for relation in RELATIONS))
_PART_BOUNDS = (0.8, 0.9)
_FEWEST_RELATED_PAIRS = 10


@dataclass(frozen=True)
class Dataset:
    """The paper's instances: a word from each of two consecutive sentences, and their relation.

    A word is stored as its index in `words`, so only `concepts` depends on the graph's ids.
    """

    words: list[str]
    #: [words]: the id of each word's concept.
    concepts: ConceptIds
    #: [2, instances]: the word from the first sentence and the word from the second.
    ends: Indices
    #: [2, instances]: each word's position among the tokens of both sentences.
    positions: Indices
    #: [instances]: the number in the corpus of each instance's first sentence.
    windows: Indices
    #: [instances]: indices into LABELS, where 0 means no relation.
    labels: Indices
    #: The graph's facts among the words, as rows of head, relation number and tail.
    facts: Array

    @classmethod
    def build(cls, graph: Graph, corpus: Corpus, negative_share: float, most: int | None) -> Self:
        """Collect every related instance, and random unrelated ones up to `negative_share`.

        `most` limits the data set to about that many instances, from the start of the corpus.
        """
        mentions = [
            (document.first_sentence + number, len(tokens), number > 0, tokens.index(word), word)
            for document in corpus
            for number, tokens in enumerate(map(tokenise, document.sentences))
            for word in dict.fromkeys(tokens)
            if is_content_word(word) and word not in ENGLISH_STOP_WORDS
        ]
        ids = ids_by_uri(graph, list({concept_uri(row[-1]) for row in mentions}))
        words = sorted({row[-1] for row in mentions if concept_uri(row[-1]) in ids})
        concepts = np.array([ids[concept_uri(word)] for word in words], np.int64)
        word_index = {word: index for index, word in enumerate(words)}
        rows = [(*row[:-1], word_index[row[-1]]) for row in mentions if row[-1] in word_index]
        sentence, length, follows, start, word = np.array(rows, np.int64).reshape(-1, 5).T

        first, last = (np.searchsorted(sentence, sentence + step) for step in (1, 2))
        one, other = np.repeat(np.arange(len(word)), last - first), ranges(first, last - first)
        is_instance = (follows[other] > 0) & (word[one] != word[other])
        one, other = one[is_instance], other[is_instance]

        facts, by_id = facts_among(graph, concepts, RELATIONS, mined=False), np.argsort(concepts)
        facts[:, ::2] = by_id[np.searchsorted(concepts, facts[:, ::2], sorter=by_id)]
        facts = np.unique(facts, axis=0)
        labels = _labels(facts, pair_keys(word[one], word[other]))
        related = np.flatnonzero(labels)[: most and round(most * (1 - negative_share))]
        distinct = len(np.unique(pair_keys(word[one], word[other])[related]))
        if distinct < _FEWEST_RELATED_PAIRS:
            raise InputError(
                f"The graph relates only {distinct} pairs of words from consecutive sentences of "
                f"{', '.join(corpus.sources)}, and at least {_FEWEST_RELATED_PAIRS} are needed. "
                "Give more text, in documents of several sentences."
            )
        unrelated = np.flatnonzero(labels[: related[-1] if most else None] == 0)
        wanted = round(len(related) * negative_share / (1 - negative_share))
        kept = np.union1d(related, np.random.default_rng(0).permutation(unrelated)[:wanted])
        one, other = one[kept], other[kept]
        ends, positions = word[[one, other]], np.stack([start[one], length[one] + start[other]])
        return cls(words, concepts, ends, positions, sentence[one], labels[kept], facts)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def pairs(self) -> PairKeys:
        """The unordered pair key of each instance's two word indices."""
        return pair_keys(*self.ends)

    @cached_property
    def removed(self) -> Mask:
        """Whether each fact joins the words of an instance, and so is not in the held-out graph."""
        return np.isin(pair_keys(self.facts[:, 0], self.facts[:, 2]), self.pairs)

    @cached_property
    def digest(self) -> str:
        """A hash of the instances and the facts, for the result cache's key."""
        columns = (self.ends, self.positions, self.windows, self.labels, self.facts)
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, columns))).hexdigest()

    def parts(self, split: str) -> dict[str, Indices]:
        """Return the indices of the train, dev and test instances.

        The `unseen` split puts all instances of one pair of words into the same part.
        """
        groups = self.pairs if split == "unseen" else np.arange(len(self))
        distinct, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        is_related = np.bincount(group, self.labels) > 0
        part = np.empty(len(distinct), int)
        # Related and unrelated groups are split separately, so each part has its share of both.
        for kind in map(np.flatnonzero, (is_related, ~is_related)):
            order = kind[np.argsort(scramble(distinct[kind]))]
            before = (np.cumsum(sizes[order]) - sizes[order]) / sizes[order].sum()
            part[order] = np.searchsorted(_PART_BOUNDS, before, side="right")
        parts = {name: np.flatnonzero(part[group] == index) for index, name in enumerate(PARTS)}
        if not all(map(len, parts.values())):
            raise InputError(f"The corpus has too few pairs for the {split} split. Give more text.")
        return parts


def _labels(facts: Array, keys: PairKeys) -> Indices:
    """Return the label of each pair in `keys`, or 0 if no fact joins it in either direction.

    A pair with several relations gets the one that is rarest among `facts`.
    """
    rarity = np.bincount(facts[:, 1])[facts[:, 1]]
    facts = facts[np.lexsort((facts[:, 1], rarity))]
    linked, first = np.unique(pair_keys(facts[:, 0], facts[:, 2]), return_index=True)
    found, indices = find(linked, keys)
    labels = np.zeros(len(keys), np.int64)
    labels[found] = 1 + facts[first[indices[found]], 1]
    return labels
