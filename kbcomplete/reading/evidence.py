"""Choose the evidence for a raw ranking, in which two concepts need only occur together."""

import functools
from collections.abc import Sequence

from kbcomplete.corpus.documents import Corpus, Passage
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import word_set
from kbcomplete.reading.mention_pairs import NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array

#: These words suggest the relation when they stand between the two phrases.
_CUES = {
    "IsA": word_set("is are was were like as other including"),
    "PartOf": word_set("of with has s"),
    "HasA": word_set("of with has have s"),
    "UsedFor": word_set("to for with use uses used using"),
    "AtLocation": word_set("in on at inside into from near"),
    "LocatedNear": word_set("near by beside next"),
    "MadeOf": word_set("of from made"),
    "HasProperty": word_set("is are was were"),
    "Causes": word_set("causes causing makes making"),
}
#: Such words count only if the phrases are in one sentence, at most this many tokens apart.
_MOST_BETWEEN = 5


class Evidence:
    """The sentences in which each of some pairs of concepts occurs.

    `mention_pairs` is [pairs, MENTION_PAIRS_KEPT], as in `CooccurrenceCounts`: each row has one
    pair's packed mention pairs, the best first.
    """

    def __init__(self, corpus: Corpus, mention_pairs: Array) -> None:
        @functools.lru_cache(maxsize=1 << 17)
        def window(number: int) -> tuple[int, list[str], tuple[Passage, ...]]:
            """Return a window's first-sentence length, its tokens, and its three possible passages.

            The passages are the first sentence, both sentences, and the second sentence.
            """
            sentences = corpus.window(number)
            passages = (Passage(number, 1), Passage(number, 2), Passage(number + 1, 1))
            return len(tokenise(sentences[0])), tokenise(" ".join(sentences)), passages

        #: For each pair, this maps the one or two sentences that hold both phrases to the tokens
        #: between the phrases.
        self._found: list[dict[Passage, Sequence[str]]] = [{} for _ in mention_pairs]
        rows, _ = real = (mention_pairs != NO_MENTION_PAIR).nonzero()
        _, *fields = MentionPairs.unpack(mention_pairs[real])
        columns = (column.tolist() for column in (rows, *fields))
        for row, number, one, length, other, other_length in zip(*columns, strict=True):
            middle, tokens, passages = window(number)
            start, end = (one + length, other) if one < other else (other + other_length, one)
            in_second_sentence = (one >= middle) + (other >= middle)
            near = in_second_sentence != 1 and end - start <= _MOST_BETWEEN
            self._found[row].setdefault(
                passages[in_second_sentence], tokens[start:end] if near else ()
            )

    def of(self, pair: int, relation: str) -> list[Passage]:
        """Return the evidence for one pair, putting first the passages that suggest `relation`."""
        found, cues = self._found[pair], _CUES.get(relation)
        return sorted(found, key=lambda one: cues.isdisjoint(found[one])) if cues else list(found)
