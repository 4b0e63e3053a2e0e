"""List the graph's relations, and add or change those that are the user's own."""

from collections.abc import Iterable
from dataclasses import dataclass

from kbcomplete.errors import InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import record_relations, relations_of, require_loaded
from kbcomplete.relations import RELATIONS, RelationSet, checked_text
from kbcomplete.util.progress import log
from kbcomplete.util.queries import cypher


@dataclass(frozen=True)
class RelationInUse:
    name: str
    facts: int
    symmetric: bool
    #: False for ConceptNet's relations, which cannot be changed.
    own: bool
    wording: str


def list_relations(graph: Graph, name: str | None = None) -> list[RelationInUse]:
    """List the graph's own relations and then ConceptNet's, or only the one with this `name`."""
    relations = require_loaded(graph).relations
    counts = dict(map(tuple, graph.read(cypher("schema/count_facts"))))
    return [
        RelationInUse(
            one.name, counts.get(one.name, 0), one.symmetric, one in relations.own, one.wording
        )
        for one in (*relations.own, *RELATIONS)
        if name is None or [one.name] == relations.resolve(name)
    ]


def change_relation(
    graph: Graph, name: str, *, wording: str | None = None, symmetric: bool | None = None
) -> RelationInUse:
    """Set the words between head and tail of one of your own relations, or its symmetry."""
    relations = require_loaded(graph).relations
    before = relations.named(*relations.resolve(name))
    if before not in relations.own:
        raise InputError(
            f"{before.name} is one of ConceptNet's relations, whose wording and symmetry the judge "
            "and the models rely on. Only your own relations can be changed."
        )
    graph.write(
        cypher("schema/change_relation"),
        name=before.name,
        wording=before.wording if wording is None else checked_text(wording, "wording"),
        symmetric=before.symmetric if symmetric is None else symmetric,
    )
    return list_relations(graph, before.name)[0]


def add_relations(graph: Graph, typed_in: Iterable[str]) -> RelationSet:
    """Create those of these relations that the graph lacks, and return all that it then has."""
    before = relations_of(graph)
    relations = before.extended(typed_in)
    if added := relations[len(before) :]:
        record_relations(graph, relations)
        log.info(
            "New relations: %s. `kbc relations` shows them.", ", ".join(one.name for one in added)
        )
    return relations_of(graph)
