"""Count which concepts occur together, in how many documents, and in which sentences.

A corpus is cut into shards of whole documents. Each is counted separately, and the counts are
merged.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.corpus.documents import Document
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.mention_pairs import COSTS, NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array, Indices, Mask, PairKeys, pair_keys, ranges, run_starts

#: The levels of proximity between two phrases, nearest first. The last means adjacent sentences.
CLOSE, SAME_SENTENCE, CONSECUTIVE = range(3)
#: Phrases are close with at most this many tokens between them.
CLOSE_GAP = 3
MENTION_PAIRS_KEPT = 5

_SHARD_SENTENCES = 4000
#: A shard also ends when its sentences' squared lengths, in characters, add up to this, because a
#: sentence's mention pairs grow with the square of its length.
_SHARD_WORK = 10**8
#: Each level of proximity has a range of costs this wide, so `cost // _COST_BAND` is the level.
_COST_BAND = COSTS // 4
_NESTED_COST = 12


@dataclass(frozen=True)
class CooccurrenceCounts:
    """The concepts and the pairs of concepts in some documents. `+` merges two such counts."""

    documents: int
    #: For each concept, the number of documents that mention it.
    concepts: Counter[int]
    #: [pairs]: the pairs that occur together, sorted.
    keys: PairKeys
    #: [pairs, 3]: documents by proximity. Each counts once, at the pair's nearest level in it.
    counts: Array
    #: [pairs, MENTION_PAIRS_KEPT]: the best packed mention pairs, each from a different document,
    #: padded with NO_MENTION_PAIR.
    mention_pairs: Array

    def __add__(self, other: "CooccurrenceCounts") -> "CooccurrenceCounts":
        both = np.sort(np.concatenate([self.keys, other.keys]))
        keys = both[run_starts(both)]
        mine, theirs = np.searchsorted(keys, self.keys), np.searchsorted(keys, other.keys)
        counts = np.zeros((len(keys), 3), np.int32)
        counts[mine] = self.counts
        counts[theirs] += other.counts
        mention_pairs = np.full((len(keys), MENTION_PAIRS_KEPT), NO_MENTION_PAIR)
        mention_pairs[mine] = self.mention_pairs
        mention_pairs[theirs] = np.sort(np.hstack([mention_pairs[theirs], other.mention_pairs]))[
            :, :MENTION_PAIRS_KEPT
        ]
        documents, concepts = self.documents + other.documents, self.concepts + other.concepts
        return CooccurrenceCounts(documents, concepts, keys, counts, mention_pairs)


def count_pairs(documents: Iterable[Document], linker: Linker) -> CooccurrenceCounts:
    """Count the pairs of concepts that occur in one sentence or in two consecutive ones."""
    return merge_counts(count_shard(shard, linker) for shard in shards(documents))


def merge_counts(parts: Iterable[CooccurrenceCounts]) -> CooccurrenceCounts:
    merged: list[CooccurrenceCounts] = []
    for counted in parts:
        # Merging only parts of similar size keeps the total time at O(n log n).
        while merged and merged[-1].documents <= 1.5 * counted.documents:
            counted = merged.pop() + counted
        merged.append(counted)
    return sum(reversed(merged[:-1]), merged[-1])


def shards(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Group consecutive documents into shards that are small enough to count at once."""
    shard: list[Document] = []
    sentences = work = 0
    for document in documents:
        if sentences >= _SHARD_SENTENCES or work >= _SHARD_WORK:
            yield shard
            shard, sentences, work = [], 0, 0
        shard.append(document)
        sentences += len(document.sentences)
        work += sum(len(text) ** 2 for text in document.sentences)
    yield shard


def count_shard(shard: Sequence[Document], linker: Linker) -> CooccurrenceCounts:
    """Link one shard's sentences, and count the pairs of concepts in them."""
    tokens = [tokenise(text) for document in shard for text in document.sentences]
    linked = linker.link(tokens)

    # These arrays have one row for each sentence.
    sizes = np.array([len(document.sentences) for document in shard])
    document = np.repeat(np.arange(len(shard)), sizes)
    number = ranges(np.array([document.first_sentence for document in shard]), sizes)
    width = np.array(list(map(len, tokens)))
    has_next = np.r_[document[1:] == document[:-1], False]
    # A window is two consecutive sentences. A document's last sentence has no next one, so its
    # window starts at the sentence before.
    looks_back = ~has_next & np.r_[False, has_next[:-1]]
    mentions = np.array(list(map(len, linked)))

    # These arrays have one row for each mention.
    flat = np.array([mention for found in linked for mention in found], np.int64).reshape(-1, 3)
    concept, start, length = flat.T
    sentence = np.repeat(np.arange(len(tokens)), mentions)

    # These arrays have one row for each mention pair. A mention is paired with the later mentions
    # of its sentence, and with all mentions of the document's next sentence.
    after = np.arange(1, len(flat) + 1)
    partners = np.cumsum(mentions)[sentence + has_next[sentence]] - after
    one, other = np.repeat(after - 1, partners), ranges(after, partners)
    one_sentence, other_sentence = sentence[one], sentence[other]
    across = one_sentence != other_sentence
    gap = start[other] + across * width[one_sentence] - start[one] - length[one]
    apart = (gap >= 0) & (concept[one] != concept[other])
    one, other, one_sentence, other_sentence, across, gap = (
        column[apart] for column in (one, other, one_sentence, other_sentence, across, gap)
    )
    proximity = np.where(across, CONSECUTIVE, np.where(gap <= CLOSE_GAP, CLOSE, SAME_SENTENCE))
    words = width[one_sentence] + across * width[other_sentence]
    # A mention inside a longer one costs more: `hot dog` is poor evidence about dogs.
    nested = _is_nested(sentence, start, length)
    penalty = 2 * gap + words // 2 + _NESTED_COST * (nested[one] | nested[other])
    cost = proximity * _COST_BAND + np.minimum(penalty, _COST_BAND - 1)
    shift = looks_back[one_sentence] * width[one_sentence - 1]
    spans = np.array(
        [
            [start[one] + shift, length[one]],
            [start[other] + shift + across * width[one_sentence], length[other]],
        ]
    )
    low, high = np.where(concept[one] < concept[other], spans, spans[::-1])
    mention_pair = MentionPairs(
        cost, number[one_sentence] - looks_back[one_sentence], *low, *high
    ).pack()

    seen = np.unique(concept * len(shard) + document[sentence]) // len(shard)
    keys = pair_keys(concept[one], concept[other])
    return CooccurrenceCounts(
        len(shard), Counter(seen.tolist()), *_by_pair(keys, document[one_sentence], mention_pair)
    )


def _is_nested(sentence: Indices, start: Indices, length: Array) -> Mask:
    """Say for each mention whether it starts or ends where a longer one does."""
    nested = np.zeros(len(start), bool)
    for edge in (start, start + length):
        _, shared = np.unique(sentence << 8 | edge, return_inverse=True)
        longest = np.zeros(len(start), np.int64)
        np.maximum.at(longest, shared, length)
        nested |= length < longest[shared]
    return nested


def _by_pair(
    keys: PairKeys, documents: Indices, mention_pairs: Array
) -> tuple[PairKeys, Array, Array]:
    """Reduce mention pairs to the `keys`, `counts` and `mention_pairs` of `CooccurrenceCounts`.

    Each argument has one row for each mention pair. Of those that a pair of concepts has in one
    document, only the best counts.
    """
    distinct, pairs = np.unique(keys, return_inverse=True)
    counts = np.zeros((len(distinct), 3), np.int32)
    best = np.full((len(distinct), MENTION_PAIRS_KEPT), NO_MENTION_PAIR)
    groups = pairs * (documents.max(initial=0) + 1) + documents
    order = np.argsort(groups)
    starts = run_starts(groups[order])
    pairs, mention_pairs = pairs[order[starts]], np.minimum.reduceat(mention_pairs[order], starts)
    np.add.at(counts, (pairs, MentionPairs.unpack(mention_pairs).cost // _COST_BAND), 1)
    for kept in best.T:
        np.minimum.at(kept, pairs, mention_pairs)
        worse = mention_pairs != kept[pairs]
        pairs, mention_pairs = pairs[worse], mention_pairs[worse]
    return distinct, counts, best
