"""Gather what reading found into statements: triples, with the places that state them."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.reading.concept_spelling import spelled
from kbcomplete.reading.event_order import events_in_order
from kbcomplete.reading.learned_wordings import in_learned_wordings
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.reading.meetings import Meetings
from kbcomplete.reading.own_wordings import in_own_wordings
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.shard_reading import End, Findings, Link, Occurrence
from kbcomplete.relations import RELATIONS, RelationSet
from kbcomplete.util.arrays import Mask

#: A phrase counts as being in this many more documents, so that one in a single document does not
#: seem to go with everything in it.
_SMOOTHING = 5


class Statement(NamedTuple):
    """A triple that a corpus states."""

    triple: Triple
    occurrences: list[Occurrence]
    #: What the text tells of its truth, as numbers by name. One that is left out is 0.
    features: dict[str, float]

    @property
    def is_general(self) -> bool:
        """Whether it is mostly said in main clauses that define or generalise."""
        general = sum(one.is_general and one.is_main for one in self.occurrences)
        return 2 * general >= len(self.occurrences)


@dataclass(frozen=True)
class Reading:
    """What a corpus states, and where it mentions concepts."""

    statements: list[Statement]
    meetings: Meetings


def reading_of(
    text: LinkedCorpus, graph: Graph, known: FactIndex, relations: RelationSet
) -> Reading:
    """Add what the order of events and learned wordings show, and spell everything as triples."""
    found, document_of = text.findings, text.corpus.document_of
    assert found
    lengths = np.array(found.lengths)
    links = defaultdict(list, {link: list(places) for link, places in found.stated.items()})
    is_own = np.arange(len(relations)) >= len(RELATIONS)
    for link, places in [
        *events_in_order(found.steps, document_of, lengths),
        *in_learned_wordings(
            found.unexplained, text.linker, known, relations, ~is_own & relations.typed
        ),
        *(_of_own_relations(text, known, relations, is_own) if relations.own else {}).items(),
    ]:
        links[link] += places
    triples, existing = spelled(links, found.numbers, graph, relations)

    occurrences: defaultdict[Triple, list[Occurrence]] = defaultdict(list)
    link_of = {}
    for link, triple in triples.items():
        if text.misspelled.isdisjoint(f"{triple.head} {triple.tail}".split()):
            occurrences[triple] += links[link]
            link_of[triple] = link
    tails_of = Counter((one.head, one.relation) for one in occurrences)
    heads_of = Counter((one.relation, one.tail) for one in occurrences)
    statements = []
    for triple, places in sorted(occurrences.items()):
        documents = len({document_of[one.passage.first] for one in places})
        features = _of_places(places) | {
            "documents": math.log(documents),
            "once": documents == 1,
            "other tails": math.log(tails_of[triple[:2]]),
            "other heads": math.log(heads_of[triple[1:]]),
        }
        ends = zip(("head", "tail"), link_of[triple][::2], triple[::2], strict=True)
        for side, end, name in ends:
            about = _of_end(end, documents, found) | {"is new": name not in existing}
            features |= {f"{side} {key}": value for key, value in about.items()}
        statements.append(Statement(triple, places, features))
    has_next = np.r_[document_of[1:] == document_of[:-1], False]
    return Reading(statements, Meetings(np.concatenate(found.mentions), has_next, lengths))


def _of_own_relations(
    text: LinkedCorpus, known: FactIndex, relations: RelationSet, is_own: Mask
) -> dict[Link, list[Occurrence]]:
    """Return what the corpus states in own relations' wordings, and in those that it teaches."""
    assert text.findings
    patterns = defaultdict(list, text.findings.unexplained)
    for link, places in text.findings.explained.items():
        patterns[link] = patterns[link] + places
    found: defaultdict[Link, dict[Occurrence, None]] = defaultdict(dict)
    for link, places in [
        *in_own_wordings(patterns, text.own_wordings),
        *in_learned_wordings(patterns, text.linker, known, relations, is_own),
    ]:
        found[link] |= dict.fromkeys(places)
    return {link: list(places) for link, places in found.items()}


def _of_places(places: list[Occurrence]) -> dict[str, float]:
    """Describe how a triple is worded: in which ways, how generally and how plainly."""
    features: dict[str, float] = {}
    for wording in {one.wording for one in places}:
        # Of many captions, one will look general by chance, so the usual level counts.
        levels = sorted(one.generality for one in places if one.wording == wording)
        level = levels[len(levels) // 2]
        features |= {f"wording {wording}": 1, f"wording {wording} at {level}": 1}
    level = sorted(one.generality for one in places)[len(places) // 2]
    return features | {
        f"generality {level}": 1,
        "general clause": 2 * sum(one.is_general for one in places) >= len(places),
        "main clause": sum(one.is_main for one in places) / len(places),
        "length": math.log(min(one.length for one in places) / 10),
        "distance": math.log(max(1, min(one.distance for one in places)) / 3),
    }


def _of_end(end: End, documents: int, found: Findings) -> dict[str, float]:
    """Describe one end: its form, and the share of its documents that state the triple."""
    words = end.name.split()
    is_action = end.kind is Kind.ACTION
    return {
        "share": math.log(documents / (max(documents, found.documents[end]) + _SMOOTHING)) + 2,
        "is compound": len(words) > 1 + is_action,
        "is bare verb": is_action and len(words) == 1,
        "is action": is_action,
    }
