"""Read one shard of a corpus: what its sentences state, mention and show to happen."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kbcomplete.corpus.documents import Document, Passage
from kbcomplete.reading.frames import Frame, ReadSentence
from kbcomplete.reading.inflection import is_gerund
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.parser import parse
from kbcomplete.reading.phrases import Kind, Phrase
from kbcomplete.reading.wordings import facts_in, says_something, speaks_in_general
from kbcomplete.util.arrays import Array

#: The parses of this many sentences are in memory at once.
_SENTENCES_AT_ONCE = 500


class End(NamedTuple):
    """A phrase by its uninflected name, before it is spelled as a concept."""

    kind: Kind
    name: str


class Link(NamedTuple):
    """Two phrases, and the relation or the unexplained pattern of words that joins them."""

    head: End
    relation: str
    tail: End


class Occurrence(NamedTuple):
    """One place at which the corpus states something."""

    passage: Passage
    #: The name of the wording that was matched.
    wording: str
    generality: int
    is_main: bool
    #: The length of the passage, and how far apart the two ends are, in tokens.
    length: int
    distance: int
    #: Whether it defines or generalises, rather than tells of one occasion.
    is_general: bool = False


@dataclass
class Findings:
    """What reading found in some documents. `update` adds the findings of later ones."""

    stated: defaultdict[Link, list[Occurrence]] = field(default_factory=lambda: defaultdict(list))
    #: Two things in one clause that no wording explains, from which more wordings are learned.
    unexplained: defaultdict[Link, list[Occurrence]] = field(
        default_factory=lambda: defaultdict(list)
    )
    #: The same for things that a wording does explain, as it may suit a user's relation better.
    explained: defaultdict[Link, list[Occurrence]] = field(
        default_factory=lambda: defaultdict(list)
    )
    #: The number of documents that mention each phrase.
    documents: Counter[End] = field(default_factory=Counter)
    #: How often each thing is named, by its name and whether it is in the plural.
    numbers: Counter[tuple[str, bool]] = field(default_factory=Counter)
    #: Each action that happens, in order, with the number of its sentence.
    steps: list[tuple[int, str]] = field(default_factory=list)
    #: Arrays of [mentions, 4]: the sentence, the concept, its kinds and its position.
    mentions: list[Array] = field(default_factory=list)
    #: Each sentence's length in tokens.
    lengths: list[int] = field(default_factory=list)

    def update(self, later: "Findings") -> None:
        for name in ("stated", "unexplained", "explained"):
            for link, occurrences in getattr(later, name).items():
                getattr(self, name)[link] += occurrences
        self.documents.update(later.documents)
        self.numbers.update(later.numbers)
        self.steps += later.steps
        self.mentions += later.mentions
        self.lengths += later.lengths


def read_shard(shard: Sequence[Document], lexicon: Lexicon) -> Findings:
    """Parse a shard's sentences, and collect what they say."""
    texts = [text for document in shard for text in document.sentences]
    parses = itertools.chain.from_iterable(
        parse(texts[start : start + _SENTENCES_AT_ONCE])
        for start in range(0, len(texts), _SENTENCES_AT_ONCE)
    )
    found, mentions = Findings(), []
    for document in shard:
        named: set[End] = set()
        topic: list[Phrase] = []
        for number, _ in enumerate(document.sentences, document.first_sentence):
            sentence = ReadSentence(next(parses), lexicon, topic)
            topic = sentence.topic()
            found.lengths.append(sentence.length)
            for phrase in sentence.mentions():
                named.add(_end(phrase))
                if phrase.kind is Kind.THING:
                    found.numbers[phrase.name, phrase.name != " ".join(phrase.written)] += 1
                mentions += [
                    (number, *one, phrase.position) for one in _concepts(phrase, lexicon.linker)
                ]
            for frame in sentence.frames:
                _collect(frame, number, sentence.length, found)
        found.documents.update(named)
    found.mentions.append(np.array(mentions, np.int32).reshape(-1, 4))
    return found


def _collect(frame: Frame, sentence: int, length: int, found: Findings) -> None:
    """Add a frame's facts, its unexplained pairs of things and its actions to the findings."""

    def occurrence(wording: str, head: Phrase, tail: Phrase) -> Occurrence:
        # A pronoun's meaning is in the sentence before, which is then part of the evidence.
        looks_back = min(head.position, tail.position) < 0
        passage = Passage(sentence - looks_back, 1 + looks_back)
        distance = abs(head.position - tail.position)
        return Occurrence(passage, wording, int(frame.generality), frame.is_main, length, distance)

    explained = set()
    for wording, head, tail in facts_in(frame):
        link = Link(_end(head), wording.relation, _end(tail))
        is_general = speaks_in_general(frame, wording)
        found.stated[link].append(
            occurrence(wording.name, head, tail)._replace(is_general=is_general)
        )
        explained |= {(head, tail), (tail, head)}
    if frame.is_denied or frame.predicate.startswith("noun_"):
        return
    things = [
        (role, phrase)
        for role, phrases in frame.roles.items()
        for phrase in phrases
        if phrase.kind is Kind.THING and says_something(phrase)
    ]
    for (role, one), (other_role, other) in itertools.product(things, repeat=2):
        is_pattern = role in ("subj", "obj") and other_role not in (role, "subj")
        if is_pattern and one != other:
            link = Link(_end(one), f"{frame.predicate} {role} {other_role}", _end(other))
            links = found.explained if (one, other) in explained else found.unexplained
            links[link].append(occurrence("", one, other))
    if frame.predicate not in ("can", "must"):
        actions = filter(says_something, frame.roles.get("action", ()))
        found.steps += [(sentence, action.name) for action in actions]


def _concepts(phrase: Phrase, linker: Linker) -> Iterator[tuple[int, int]]:
    """Yield the concepts that a phrase names, each with the kinds that it has there."""
    for concept in linker.named_by(phrase.written):
        # `Swimming` names both an act and a sport. The noun `store` is no act, though.
        first = linker.names[concept].partition(" ")[0]
        if is_gerund(first):
            yield concept, Kind.THING | Kind.ACTION
        elif phrase.kind is Kind.ACTION or not is_gerund(phrase.written[0]):
            yield concept, phrase.kind


def _end(phrase: Phrase) -> End:
    return End(phrase.kind, phrase.name)
