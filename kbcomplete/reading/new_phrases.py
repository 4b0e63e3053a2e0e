"""Find the words and phrases that recur in a corpus and that the graph lacks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from kbcomplete.corpus.documents import Document
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import DETERMINERS, is_content_word, lemma
from kbcomplete.reading.linking import Linker

FEWEST_DOCUMENTS = 5
#: A new phrase has at most this many words.
_LONGEST = 3
#: A phrase must occur in at least this share of the documents that have its rarest word.
COHESION = 0.15
#: In at least this share of its documents, a phrase must be used as a noun: it must be the whole
#: run of content words after a determiner.
_AS_A_NOUN = 0.3


@dataclass
class PhraseCounts:
    """The distinct tokens of some documents, and the document frequencies of their phrases."""

    tokens: set[str] = field(default_factory=set)
    #: For each word or phrase, the number of documents that have it.
    named: Counter[str] = field(default_factory=Counter)
    #: For each word or phrase, the number of documents that use it as a noun.
    as_nouns: Counter[str] = field(default_factory=Counter)

    #: For each two words, the number of documents that join them with `and` or a comma.
    listed: Counter[str] = field(default_factory=Counter)

    def update(self, other: "PhraseCounts") -> None:
        self.tokens |= other.tokens
        self.named.update(other.named)
        self.as_nouns.update(other.as_nouns)
        self.listed.update(other.listed)


def count_phrases(documents: Iterable[Document]) -> PhraseCounts:
    """Count the documents that have each phrase of up to `_LONGEST` content words."""
    counts = PhraseCounts()
    for document in documents:
        sentences = list(map(tokenise, document.sentences))
        runs = {run for tokens in sentences for run in _runs(tokens)}
        counts.tokens.update(*sentences)
        counts.named.update({name for _, words in runs for name in _names_in(words)})
        counts.as_nouns.update(
            {_name(words) for is_noun, words in runs if is_noun and len(words) <= _LONGEST}
        )
        counts.listed.update({pair for tokens in sentences for pair in _listed_pairs(tokens)})
    return counts


def new_phrases(counts: PhraseCounts, linker: Linker) -> list[str]:
    """Return, sorted, the recurring words and phrases that `linker` links to no concept.

    A single word is given as its lemma. A longer phrase must behave as a noun, and only its last
    word is lemmatised.
    """
    named, as_nouns = counts.named, counts.as_nouns

    def is_a_unit(name: str) -> bool:
        rarest = min(named[lemma(word)] for word in name.split())
        return as_nouns[name] >= _AS_A_NOUN * named[name] and named[name] >= COHESION * rarest

    recurring = [
        name
        for name, count in named.items()
        if count >= FEWEST_DOCUMENTS
        and all(map(is_content_word, name.split()))
        and (" " not in name or is_a_unit(name))
    ]
    recurring.sort()
    linked = linker.link([name.split() for name in recurring])
    return [
        name
        for name, mentions in zip(recurring, linked, strict=True)
        if not any(mention.length == len(name.split()) for mention in mentions)
    ]


def _runs(tokens: Sequence[str]) -> Iterator[tuple[bool, tuple[str, ...]]]:
    """Yield, for each run of content words, whether a determiner precedes it, and its words."""
    start = 0
    for end, token in enumerate([*tokens, "."]):
        if not is_content_word(token):
            if end > start:
                yield start > 0 and tokens[start - 1] in DETERMINERS, tuple(tokens[start:end])
            start = end + 1


def _listed_pairs(tokens: Sequence[str]) -> Iterator[str]:
    for one, joint, other in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if joint in ("and", ",", "or"):
            yield from (_name((one, other)), _name((other, one)))


def _names_in(words: tuple[str, ...]) -> Iterator[str]:
    """Yield the name of every phrase of up to `_LONGEST` consecutive words."""
    for end in range(1, len(words) + 1):
        yield from (_name(words[start:end]) for start in range(max(0, end - _LONGEST), end))


def _name(words: tuple[str, ...]) -> str:
    return " ".join([*words[:-1], lemma(words[-1])])
