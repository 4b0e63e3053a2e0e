"""Find the facts in Neo4j that link a choice's concepts to its question's and its story's."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.facts import Triple
from kbcomplete.graph.concepts import concepts_starting_with
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import facts_among
from kbcomplete.graph.schema import require_loaded
from kbcomplete.qa.questions import Question
from kbcomplete.reading.linking import Linker


class Link(NamedTuple):
    """A fact that joins a concept of a choice to a concept of the question or the story."""

    #: The text that mentions the fact's other end: `question` or `story`.
    reaches: str
    #: The choice's concept.
    concept: str
    fact: Triple


class Knowledge:
    """The graph's facts among all concepts that `questions` mention, fetched once.

    Pending and rejected candidates do not count as facts.
    """

    def __init__(self, graph: Graph, questions: Sequence[Question]) -> None:
        texts = list(
            {text for one in questions for text in (one.story, one.question, *one.choices)}
        )
        relations = require_loaded(graph).relations
        linker = Linker(partial(concepts_starting_with, graph))
        found = linker.link(list(map(tokenise, texts)))
        ids = [{mention.concept for mention in mentions} for mentions in found]
        name = linker.names.__getitem__
        self._concepts = {
            text: set(map(name, concepts)) for text, concepts in zip(texts, ids, strict=True)
        }
        among = facts_among(
            graph, np.array(sorted(set().union(*ids)), np.int64), relations
        ).tolist()
        self.facts = sorted(Triple(name(h), relations[r].name, name(t)) for h, r, t in among)
        self._between: defaultdict[str, dict[str, list[Triple]]] = defaultdict(dict)
        for fact in self.facts:
            self._between[fact.head].setdefault(fact.tail, []).append(fact)
            self._between[fact.tail].setdefault(fact.head, []).append(fact)

    def links(self, question: Question, choice: str) -> list[Link]:
        """Return the facts that join the choice's concepts to the question's or the story's.

        A concept that the question or the story itself mentions gets no links to that text.
        """
        return [
            Link(reaches, concept, fact)
            for reaches, text in (("question", question.question), ("story", question.story))
            for concept in sorted(self._concepts[choice] - self._concepts[text])
            for other in sorted(self._between[concept].keys() & self._concepts[text])
            for fact in self._between[concept][other]
        ]
