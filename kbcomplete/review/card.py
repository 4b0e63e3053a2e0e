"""Gather what a reviewer is shown about one candidate, for the terminal and for the page."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kbcomplete.corpus.sentences import token_spans
from kbcomplete.facts import Candidate, Triple
from kbcomplete.graph.concepts import facts_beside
from kbcomplete.graph.connection import Graph
from kbcomplete.reading.stems import inflections, stem, stems
from kbcomplete.relations import RelationSet


class Span(NamedTuple):
    """A piece of a sentence, and `head` or `tail` if it names that end of the fact."""

    text: str
    end: str | None = None


class Quote(NamedTuple):
    spans: list[Span]
    source: str | None


@dataclass(frozen=True)
class Card:
    """A candidate as a reviewer reads it."""

    key: str
    status: str
    fact: Triple
    #: The words between head and tail.
    wording: str
    #: Short remarks, such as the basis and the confidence.
    details: list[str]
    evidence: list[Quote]
    #: Known facts about any form of the two ends, as sentences.
    known: list[list[Span]]
    #: The two known facts of each path between the ends.
    paths: list[list[Triple]]


def card_of(
    candidate: Candidate, relations: RelationSet, graph: Graph | None, *, is_blind: bool = False
) -> Card:
    """Make a candidate's card. It has the known facts only if it is given the `graph`.

    A blind card leaves out what the models make of the candidate.
    """
    fact, support = candidate.triple, candidate.support
    opinions = [
        f"confidence {candidate.confidence:.2f}",
        f"{support:,} document{'s' * (support != 1)}",
    ]
    details = [fact.relation, candidate.basis, *(() if is_blind else opinions)]
    details += [f"new concept: {name}" for name in candidate.proposed]
    evidence = [
        Quote(marked(text, fact), str(source) if source else None)
        for text, source in itertools.zip_longest(candidate.evidence, candidate.sources)
    ]
    heads, tails = map(inflections, fact[::2]) if graph else ([], [])
    beside = facts_beside(graph, heads, fact.relation, tails) if graph else []
    known = [
        marked(sentence(one, relations), fact) for one in beside if one[1] in relations.numbers
    ]
    paths = [list(_facts_of(path, relations)) for path in candidate.paths]
    wording = relations.named(fact.relation).wording
    return Card(candidate.key, candidate.status, fact, wording, details, evidence, known, paths)


def sentence(fact: Triple, relations: RelationSet) -> str:
    return f"{fact.head} {relations.named(fact.relation).wording} {fact.tail}"


def marked(text: str, fact: Triple) -> list[Span]:
    """Cut a text into spans, and mark the words of the fact's ends in any of their forms."""
    end_of = {root: end for end in ("tail", "head") for root in stems(getattr(fact, end))}
    spans, done = [], 0
    for start, stop in token_spans(text):
        if end := end_of.get(stem(text[start:stop].lower())):
            spans += [Span(text[done:start]), Span(text[start:stop], end)]
            done = stop
    return [span for span in [*spans, Span(text[done:])] if span.text]


def _facts_of(path: str, relations: RelationSet) -> Iterator[Triple]:
    """Read a stored path, `banjo IsA instrument; instrument UsedFor music`, back into its facts."""
    for text in path.split("; "):
        names = (name for name in relations.numbers if f" {name} " in text)
        if name := max(names, key=len, default=None):
            head, _, tail = text.partition(f" {name} ")
            yield Triple(head, name, tail)
