"""Find the mentions of the graph's concepts in tokenised sentences."""

import copy
import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import (
    DETERMINERS,
    FUNCTION_WORDS,
    PARTICLES,
    is_content_word,
    lemma,
)

#: A mention spans at most this many tokens of the sentence, determiners included.
LONGEST_PHRASE = 6

_PLAIN_NAME = re.compile(r"[^\W_]+(?:[ '-][^\W_]+)*")

Phrase = tuple[str, ...]
#: A function that takes words, and returns the id by name of each concept that starts with one.
Lookup = Callable[[Sequence[str]], dict[str, int]]


class Mention(NamedTuple):
    """A phrase that names a concept: the concept's id, and the phrase's span in tokens."""

    concept: int
    start: int
    length: int


def _no_concepts(words: Sequence[str]) -> dict[str, int]:
    return {}


class Linker:
    """A matcher that finds every phrase which names a concept, as written or by its lemmas.

    It also finds phrases nested in longer ones. It asks the graph only about words that occur in
    the text.
    """

    def __init__(self, lookup: Lookup = _no_concepts) -> None:
        self.names: dict[int, str] = {}
        self._lookup = lookup
        self._forms: dict[str, Phrase] = {}
        self._asked: set[str] = set()
        self._concepts: dict[Phrase, int] = {}
        self._beginnings: set[Phrase] = set()

    def link(self, sentences: Sequence[Sequence[str]]) -> list[list[Mention]]:
        """Return the mentions in each tokenised sentence, in the order in which they start."""
        self.learn(token for tokens in sentences for token in tokens)
        return [self._mentions(tokens) for tokens in sentences]

    def named_by(self, words: Sequence[str]) -> list[int]:
        """Return the concepts that are exactly these words, as written or by their lemmas."""
        forms = (self._forms.get(word, (word,)) for word in words)
        return [self._concepts[one] for one in itertools.product(*forms) if one in self._concepts]

    def offline(self) -> "Linker":
        """Return a copy that never asks the graph, and so can be sent to another process.

        The copy finds only the concepts that this linker has fetched or been given.
        """
        detached = copy.copy(self)
        detached._lookup = _no_concepts
        return detached

    def learn(self, tokens: Iterable[str]) -> None:
        """Lemmatise the tokens not seen before, and fetch the concepts that start with them."""
        first_words: set[str] = set()
        for token in set(tokens).difference(self._forms):
            forms = (token,) if token in FUNCTION_WORDS else (token, lemma(token))
            self._forms[token] = tuple(dict.fromkeys(forms))
            if token.isalpha() and token not in FUNCTION_WORDS:
                first_words.update(forms)
        self.add(self._lookup(sorted(first_words - self._asked)))
        self._asked |= first_words

    def add(self, found: Mapping[str, int]) -> None:
        """Add concepts to link to, given as a mapping from name to id."""
        # Where names share their tokens, the plainest wins: "t shirt" over "t-shirt".
        for name in sorted(found, key=lambda name: (len(name), name)):
            if (phrase := _phrase(name)) and phrase not in self._concepts:
                self._concepts[phrase] = found[name]
                self.names[found[name]] = name
                self._beginnings.update(phrase[:end] for end in range(1, len(phrase)))

    def _mentions(self, tokens: Sequence[str]) -> list[Mention]:
        mentions = []
        for start, first in enumerate(tokens):
            if first in FUNCTION_WORDS or not first.isalpha():
                continue
            open_phrases: list[Phrase] = [()]
            for length, token in enumerate(tokens[start : start + LONGEST_PHRASE], 1):
                if token in DETERMINERS:
                    continue
                phrases = [
                    (*before, form) for before in open_phrases for form in self._forms[token]
                ]
                if length > 1 or len(token) > 1:
                    mentions += [
                        Mention(self._concepts[phrase], start, length)
                        for phrase in phrases
                        if phrase in self._concepts
                    ]
                open_phrases = [phrase for phrase in phrases if phrase in self._beginnings]
                if not open_phrases:
                    break
        return mentions


def _phrase(name: str) -> Phrase:
    """Return the tokens that match a concept's name, or () if text would match it by accident."""
    if not _PLAIN_NAME.fullmatch(name) or name != name.lower():
        return ()
    words = tokenise(name)
    if len(words) > 1 and not (is_content_word(words[-1]) or words[-1] in PARTICLES):
        return ()
    return tuple(word for word in words if word not in DETERMINERS)
