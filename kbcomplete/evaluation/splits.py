"""Choose the facts to hide, and the pools of concept pairs in which to look for them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import lemma
from kbcomplete.facts import concept_name
from kbcomplete.graph.concepts import english_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import FactIndex, facts_among
from kbcomplete.graph.schema import relations_of
from kbcomplete.reading.linked_corpus import linker_for
from kbcomplete.util.arrays import Array, ConceptIds, Mask, PairKeys, pair_ends, pair_keys, scramble

#: The share of all pairs, or of all concepts, that a salt hides.
HIDDEN_PAIRS, HIDDEN_CONCEPTS = 0.2, 0.1
#: A hidden concept is looked for only if at least this many documents mention it.
RECURRING = 5
#: The names of the pools, which docs/evaluation.md defines.
CONSECUTIVE, ONE_SENTENCE, PHRASES = "consecutive", "sentence", "phrases"

_PLACEHOLDER_OR_WORD = re.compile(r"\[\w+\]|([^\W\d_]{2,})")


@dataclass(frozen=True)
class Split:
    """A graph's facts divided into visible and hidden ones, with the pools to rank.

    Concept ids are those of the original graph.
    """

    #: [facts, 3]: head id, relation number and tail id.
    visible: Array
    hidden: FactIndex
    #: The sorted pair keys of each pool, by the pool's name.
    pools: dict[str, PairKeys]


def words_of(sentence: str) -> set[str]:
    """Return the lemmas of a sentence's words, without stop words and placeholders.

    This rule is deliberately independent of how kbc links phrases to concepts.
    """
    found = _PLACEHOLDER_OR_WORD.findall(sentence.lower())
    return {lemma(word) for word in found if word and word not in ENGLISH_STOP_WORDS}


class Protocol:
    """A graph's loaded English facts, and the pairs of its concepts that co-occur in a corpus."""

    def __init__(self, graph: Graph, corpus: Corpus) -> None:
        self.relations, english = relations_of(graph), english_concepts(graph)
        # An accepted candidate is one that a model ranked high, so it would flatter the next one.
        self.facts = facts_among(graph, np.array(list(english)), self.relations, mined=False)
        self.uris = {one: english[one] for one in np.unique(self.facts[:, ::2]).tolist()}
        self.names = {concept: concept_name(uri) for concept, uri in self.uris.items()}
        self._size = max(self.uris, default=0) + 1

        ids = {name: concept for concept, name in self.names.items()}
        documents = [one.sentences for one in corpus]
        sentences = [text for texts in documents for text in texts]
        document = np.repeat(np.arange(len(documents)), list(map(len, documents)))
        words = self._incidence(
            {ids[word] for word in words_of(text) & ids.keys()} for text in sentences
        )
        phrases = self._incidence(
            {mention.concept for mention in found if " " in self.names.get(mention.concept, "")}
            for found in linker_for(graph).link(list(map(tokenise, sentences)))
        )
        either = words + phrases
        first = np.flatnonzero(document[1:] == document[:-1])
        self._cooccurring = {
            CONSECUTIVE: _pairs(words[first].T @ words[first + 1]),
            ONE_SENTENCE: _pairs(words.T @ words),
            PHRASES: _pairs(
                phrases[first].T @ either[first + 1] + phrases[first + 1].T @ either[first]
            ),
        }
        rows, concepts = either.nonzero()
        once_a_document = np.unique(document[rows] * self._size + concepts) % self._size
        self._recurs = np.bincount(once_a_document, minlength=self._size) >= RECURRING
        self._is_phrase = phrases.sum(axis=0) > 0

    def split(self, salt: str, hide: str) -> Split:
        """Return the split for `salt`, where `hide` is `pairs` or `concepts`."""
        return self.hiding_pairs(salt) if hide == "pairs" else self.hiding_concepts(salt)

    def as_uris(self, facts: Array) -> Iterator[tuple[str, str, str]]:
        """Yield each row of `facts` as the head's URI, the relation's name and the tail's URI."""
        for head, relation, tail in facts.tolist():
            yield self.uris[head], self.relations[relation].name, self.uris[tail]

    def hiding_pairs(self, salt: str) -> Split:
        """Hide every fact between the two concepts of some pairs, chosen by a salted hash.

        A pool keeps the hidden pairs, related or not, whose concepts both have a visible fact.
        """
        hashes = self._hashes(salt)

        def is_hidden(ends: ConceptIds) -> Mask:
            low, high = np.sort(hashes[ends], axis=1).T
            return np.asarray(scramble(low * np.uint64(3) + high) < HIDDEN_PAIRS)

        hidden = is_hidden(self.facts[:, ::2])
        has_edge = self._has_edge(self.facts[~hidden])
        pools = {
            name: keys[is_hidden(ends := pair_ends(keys)) & has_edge[ends].all(axis=1)]
            for name, keys in self._cooccurring.items()
        }
        return Split(self.facts[~hidden], FactIndex(self.facts[hidden], self.relations), pools)

    def hiding_concepts(self, salt: str) -> Split:
        """Hide some concepts, chosen by a salted hash, with all their facts.

        A pool pairs a hidden concept with a visible one. The hidden concept has several words in
        the pool PHRASES, and one word in the others.
        """
        is_hidden = scramble(self._hashes(salt)) < HIDDEN_CONCEPTS
        hidden = is_hidden[self.facts[:, ::2]].any(axis=1)
        has_edge = self._has_edge(self.facts[~hidden])
        pools = {}
        for name, keys in self._cooccurring.items():
            sought = is_hidden & self._recurs & (self._is_phrase == (name == PHRASES))
            ends = pair_ends(keys)
            pools[name] = keys[(sought[ends] & has_edge[ends[:, ::-1]]).any(axis=1)]
        return Split(self.facts[~hidden], FactIndex(self.facts[hidden], self.relations), pools)

    def _hashes(self, salt: str) -> Array:
        """Return a salted hash for each concept id.

        It hashes the URI, so that a salt hides the same facts however the graph was loaded.
        """
        hashes = np.zeros(self._size, np.uint64)
        hashes[list(self.uris)] = [
            int.from_bytes(hashlib.blake2b(f"{salt}\t{uri}".encode(), digest_size=8).digest())
            for uri in self.uris.values()
        ]
        return hashes

    def _has_edge(self, facts: Array) -> Mask:
        """Say for each concept id whether it is an end of one of `facts`."""
        return np.bincount(facts[:, ::2].ravel(), minlength=self._size) > 0

    def _incidence(self, sentences: Iterable[set[int]]) -> scipy.sparse.csr_array:
        """Return a boolean [sentences, concept ids] matrix of what each sentence mentions."""
        found = list(sentences)
        concepts = np.array([concept for concepts in found for concept in concepts], int)
        bounds = np.cumsum([0, *map(len, found)])
        parts = (np.ones(len(concepts), bool), concepts, bounds)
        return scipy.sparse.csr_array(parts, shape=(len(found), self._size))


def _pairs(cooccurrences: scipy.sparse.csr_array) -> PairKeys:
    """Return the sorted keys of the non-zero, off-diagonal cells of a concept-by-concept matrix."""
    one, other = cooccurrences.nonzero()
    return np.unique(pair_keys(one, other)[one != other])
