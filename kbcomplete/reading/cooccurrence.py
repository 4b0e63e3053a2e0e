"""Which concepts meet, how often and where. Shards are counted apart, and their counts merge."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.corpus.documents import Document
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.mention_pairs import COSTS, NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array, pair_keys, ranges, run_starts

#: How near two phrases come in a document.
CLOSE, SAME_SENTENCE, CONSECUTIVE = range(3)
#: Phrases are close with at most this many tokens between them.
CLOSE_GAP = 3
MENTION_PAIRS_KEPT = 5

_SHARD_SENTENCES = 4000
#: A sentence's meetings grow with the square of its length, here in characters.
_SHARD_WORK = 10**8
_COST_BAND = COSTS // 4
_NESTED_COST = 12


@dataclass(frozen=True)
class CooccurrenceCounts:
    documents: int
    #: For each concept, the number of documents that mention it.
    concepts: Counter[int]
    #: Sorted pair keys.
    keys: Array
    #: [pairs, 3]: each document counts once, under the nearest that the pair comes in it.
    counts: Array
    #: [pairs, MENTION_PAIRS_KEPT]: the best meetings, each from another document, then NO_MENTION_PAIR.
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
    """Pair the concepts within each sentence and across consecutive ones."""
    return merge_counts(count_shard(shard, linker) for shard in shards(documents))


def merge_counts(parts: Iterable[CooccurrenceCounts]) -> CooccurrenceCounts:
    merged: list[CooccurrenceCounts] = []
    for counted in parts:
        # Merging only parts of like size keeps the whole at n log n.
        while merged and merged[-1].documents <= 1.5 * counted.documents:
            counted = merged.pop() + counted
        merged.append(counted)
    return sum(reversed(merged[:-1]), merged[-1])


def shards(documents: Iterable[Document]) -> Iterator[list[Document]]:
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
    tokens = [tokenise(text) for document in shard for text in document.sentences]
    linked = linker.link(tokens)

    # A row a sentence.
    sizes = np.array([len(document.sentences) for document in shard])
    document = np.repeat(np.arange(len(shard)), sizes)
    number = ranges(np.array([document.first_sentence for document in shard]), sizes)
    width = np.array(list(map(len, tokens)))
    goes_on = np.r_[document[1:] == document[:-1], False]
    # A document's last sentence is the second half of a window.
    looks_back = ~goes_on & np.r_[False, goes_on[:-1]]
    mentions = np.array(list(map(len, linked)))

    # A row a mention.
    flat = np.array([mention for found in linked for mention in found], np.int64).reshape(-1, 3)
    concept, start, length = flat.T
    sentence = np.repeat(np.arange(len(tokens)), mentions)

    # A row a meeting: each mention with the later ones of its sentence and all of the next.
    after = np.arange(1, len(flat) + 1)
    partners = np.cumsum(mentions)[sentence + goes_on[sentence]] - after
    one, other = np.repeat(after - 1, partners), ranges(after, partners)
    here, there = sentence[one], sentence[other]
    across = here != there
    gap = start[other] + across * width[here] - start[one] - length[one]
    apart = (gap >= 0) & (concept[one] != concept[other])
    one, other, here, there, across, gap = (
        column[apart] for column in (one, other, here, there, across, gap)
    )
    proximity = np.where(across, CONSECUTIVE, np.where(gap <= CLOSE_GAP, CLOSE, SAME_SENTENCE))
    words = width[here] + across * width[there]
    # `hot dog` is poor evidence about dogs.
    nested = _is_nested(sentence, start, length)
    unfit = 2 * gap + words // 2 + _NESTED_COST * (nested[one] | nested[other])
    cost = proximity * _COST_BAND + np.minimum(unfit, _COST_BAND - 1)
    shift = looks_back[here] * width[here - 1]
    spans = np.array(
        [
            [start[one] + shift, length[one]],
            [start[other] + shift + across * width[here], length[other]],
        ]
    )
    low, high = np.where(concept[one] < concept[other], spans, spans[::-1])
    mention_pair = MentionPairs(cost, number[here] - looks_back[here], *low, *high).pack()

    seen = np.unique(concept * len(shard) + document[sentence]) // len(shard)
    keys = pair_keys(concept[one], concept[other])
    return CooccurrenceCounts(
        len(shard), Counter(seen.tolist()), *_by_pair(keys, document[here], mention_pair)
    )


def _is_nested(sentence: Array, start: Array, length: Array) -> Array:
    """Whether each mention starts or ends where a longer one does."""
    nested = np.zeros(len(start), bool)
    for edge in (start, start + length):
        _, shared = np.unique(sentence << 8 | edge, return_inverse=True)
        longest = np.zeros(len(start), np.int64)
        np.maximum.at(longest, shared, length)
        nested |= length < longest[shared]
    return nested


def _by_pair(keys: Array, documents: Array, mention_pairs: Array) -> tuple[Array, Array, Array]:
    """Reduce meetings to the best of each document, then to a row a pair."""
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
