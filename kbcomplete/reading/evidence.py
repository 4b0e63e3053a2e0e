"""The sentences behind a pair's meetings."""

import functools
from collections.abc import Sequence

from kbcomplete.corpus.documents import Corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import word_set
from kbcomplete.reading.mention_pairs import NO_MENTION_PAIR, MentionPairs
from kbcomplete.util.arrays import Array

MOST_SENTENCES = 3
#: Between two phrases, these words speak for the relation.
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
_MOST_BETWEEN = 5


class Evidence:
    """`meetings` has a row a pair, the nearest meeting first."""

    def __init__(self, corpus: Corpus, mention_pairs: Array) -> None:
        @functools.lru_cache(maxsize=1 << 17)
        def window(number: int) -> tuple[int, list[str], tuple[str, str, str]]:
            sentences = corpus.window(number)
            texts = (sentences[0], " ".join(sentences), sentences[-1])
            return len(tokenise(sentences[0])), tokenise(texts[1]), texts

        #: By pair: the sentence that holds both phrases or the two that do, and the words between.
        self._found: list[dict[str, Sequence[str]]] = [{} for _ in mention_pairs]
        rows, _ = real = (mention_pairs != NO_MENTION_PAIR).nonzero()
        _, *met = MentionPairs.unpack(mention_pairs[real])
        columns = (column.tolist() for column in (rows, *met))
        for row, number, one, length, other, other_length in zip(*columns, strict=True):
            middle, tokens, texts = window(number)
            start, end = (one + length, other) if one < other else (other + other_length, one)
            halves = (one >= middle) + (other >= middle)
            near = halves != 1 and end - start <= _MOST_BETWEEN
            self._found[row].setdefault(texts[halves], tokens[start:end] if near else ())

    def of(self, pair: int, relation: str) -> list[str]:
        """Sentences that word the relation come first."""
        found, cues = self._found[pair], _CUES.get(relation)
        texts = sorted(found, key=lambda text: cues.isdisjoint(found[text])) if cues else found
        return list(texts)[:MOST_SENTENCES]
