"""Look up concepts in the graph by name, URI or id."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple, concept_name, concept_uri, spellings_of, uri_as_typed
from kbcomplete.graph.connection import Graph
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

_IDS_A_RANGE = 2000


def ids_by_uri(graph: Graph, uris: Sequence[str]) -> dict[str, int]:
    """Return the id of each URI's concept, leaving out those that the graph lacks."""
    ids: dict[str, int] = {}
    for batch in batches(uris):
        ids.update(zip(*graph.read(cypher("concepts/concept_ids"), uris=batch)[0], strict=True))
    return ids


def resolve_names(graph: Graph, typed_in: Sequence[str]) -> list[str]:
    """Return each phrase as typed if the graph has it, or else in ConceptNet's spelling.

    An id from a user's file gives the name of its concept.
    """
    spelled = list(map(spellings_of, typed_in))
    ids = ids_by_uri(graph, [concept_uri(one) for one, other in spelled if one != other])
    named = {one: concept_name(uri) for one, uri in external_ids(graph, typed_in).items()}
    return [
        named.get(text, one if concept_uri(one) in ids else other)
        for text, (one, other) in zip(typed_in, spelled, strict=True)
    ]


def uris_meant(graph: Graph, typed_in: Sequence[str]) -> list[str]:
    """Return the URI for each id, name or URI in a user's own facts.

    A name stays as typed, unless the graph has it only without its hyphens or leading article.
    """
    uris = list(map(uri_as_typed, typed_in))
    if not graph.exists:
        return uris
    plain = [re.sub(r"^(/c/en/)(an?|the)_", r"\1", uri).replace("-", "_") for uri in uris]
    differing = [pair for pair in zip(uris, plain, strict=True) if pair[0] != pair[1]]
    known = ids_by_uri(graph, [uri for pair in differing for uri in pair])
    by_id = external_ids(graph, typed_in)
    return [
        by_id.get(text, other if other in known and uri not in known else uri)
        for text, uri, other in zip(typed_in, uris, plain, strict=True)
    ]


def external_ids(graph: Graph, ids: Sequence[str], uris: Sequence[str] = ()) -> dict[str, str]:
    """Return, by the id that a user's file gave it, the URI of each concept with such an id.

    Only concepts that have one of these `ids` or `uris` are looked at.
    """
    found: dict[str, str] = {}
    if graph.exists:
        for some_ids, some_uris in zip_longest(batches(ids), batches(uris), fillvalue=()):
            columns = graph.read(cypher("concepts/external_ids"), ids=some_ids, uris=some_uris)[0]
            found.update(zip(*columns, strict=True))
    return found


def described_concepts(graph: Graph) -> dict[str, tuple[str | None, str | None]]:
    """Return the external id and the description, by URI, of each concept that has either."""
    return {
        uri: (one, text) for uri, one, text in graph.read(cypher("concepts/described_concepts"))
    }


def id_ranges(graph: Graph) -> Iterator[dict[str, int]]:
    """Yield the `first` and `last` ids of ranges that cover all concepts, each for one query."""
    for first in range(0, next_concept_id(graph), _IDS_A_RANGE):
        yield {"first": first, "last": first + _IDS_A_RANGE - 1}


def concept_ids(graph: Graph, names: Sequence[str]) -> list[int]:
    """Return the ids of concepts given by English name (`machine gun`) or by URI (`/c/fr/chat`)."""
    uris = [
        name if name.startswith("/c/") else concept_uri(meant)
        for name, meant in zip(names, resolve_names(graph, names), strict=True)
    ]
    ids = ids_by_uri(graph, uris)
    for name, uri in zip(names, uris, strict=True):
        if uri not in ids:
            raise InputError(f"The graph has no concept {name!r}.")
    return [ids[uri] for uri in uris]


def concept_names(graph: Graph, ids: Sequence[int]) -> list[str]:
    """Return the names of concepts in the order of `ids`, which may be a tensor."""
    return concept_details(graph, [int(number) for number in ids]).names


class ConceptDetails(NamedTuple):
    """The names, URIs and degrees of some concepts, as parallel lists."""

    names: list[str]
    #: The URI of a concept that is not English, and an empty string for one that is.
    foreign_uris: list[str]
    #: The number of facts that each concept is an end of.
    degrees: list[int]


def concept_details(graph: Graph, ids: Sequence[int]) -> ConceptDetails:
    """Look concepts up by id, and refuse an id that the graph lacks."""
    details = ConceptDetails([], [], [])
    for batch in batches(ids):
        found = graph.read(cypher("concepts/concept_details"), ids=batch)[0]
        if absent := set(batch).difference(found["ids"]):
            raise InputError(f"The graph has no concept with the id {min(absent)}.")
        for name, column in details._asdict().items():
            column += found[name]
    return details


def concepts_starting_with(graph: Graph, words: Sequence[str]) -> dict[str, int]:
    """Return, by name, the ids of the English concepts whose first word is one of `words`.

    Those that mining added and that have no fact are left out, so that one mine's new phrases do
    not change what the next one finds.
    """
    ids: dict[str, int] = {}
    for batch in batches(words, 5000):
        uris = list(map(concept_uri, batch))
        found = graph.read(cypher("concepts/concepts_starting_with"), uris=uris)
        ids.update(zip(*found[0], strict=True))
    return ids


def proposed_concepts(graph: Graph) -> set[str]:
    """Return the names of the concepts that mining added, and that have no fact yet."""
    return set(graph.read(cypher("concepts/proposed_concepts"))[0]["names"])


def best_connected(graph: Graph, limit: int) -> list[int]:
    """Return the ids of the `limit` English concepts with the most facts."""
    return list(graph.read(cypher("concepts/best_connected"), limit=limit)[0]["ids"])


def ends_of_facts(graph: Graph, relations: Sequence[str], limit: int) -> list[int]:
    """Return about `limit` ids, which may repeat: of the concepts most used by these relations."""
    each = max(1, limit // max(1, len(relations)))
    queries = (cypher("concepts/ends_of_facts", relation) for relation in relations)
    return [one for query in queries for one in graph.read(query, limit=each)[0]["ids"]]


def english_concepts(graph: Graph) -> dict[int, str]:
    """Return the URI of every English concept, by id."""
    return dict(zip(*graph.read(cypher("concepts/english_concepts"))[0], strict=True))


def next_concept_id(graph: Graph) -> int:
    return int(graph.read(cypher("concepts/next_concept_id"))[0]["id"])


def facts_beside(
    graph: Graph, heads: Sequence[str], relation: str, tails: Sequence[str]
) -> list[Triple]:
    """List the known facts that give a reviewer context for a triple, given the forms of its ends.

    They are the facts between those, and then, under the same relation, the three heaviest with
    one of the `heads` and the three heaviest with one of the `tails`.
    """
    uris = {"heads": list(map(concept_uri, heads)), "tails": list(map(concept_uri, tails))}
    rows = graph.read(cypher("sample/facts_beside"), relation=relation, **uris)
    return [Triple(*row) for row in rows]
