"""The schema's version, and whether a database is fit to read or write."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from kbcomplete.errors import GraphError, InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import adopt_edits
from kbcomplete.relations import RELATIONS, Relation, RelationSet
from kbcomplete.util.folders import DEMO_FOLDER
from kbcomplete.util.queries import cypher

SCHEMA_VERSION = 2


@dataclass(frozen=True)
class GraphState:
    #: None in a database that kbc has never written to.
    version: int | None
    #: Rises with every decision and undo.
    revision: int
    nodes: int
    concepts: int
    facts: int
    candidates: int
    accepted: int
    #: The digests of what was loaded whole.
    loads: list[str]
    #: The files whose load was interrupted or is under way.
    unfinished: list[str]
    #: Changes when a restore or an import replaces the managed server's store.
    store: str
    #: ConceptNet's relations, and then those that the graph has recorded.
    relations: RelationSet

    @property
    def loaded_facts(self) -> int:
        return max(1, self.facts - self.accepted)


def graph_state(graph: Graph) -> GraphState:
    """What the database holds. Refuses a schema that a later release wrote."""
    store = graph.server.store_id if graph.server else ""
    found = dict(graph.read(cypher("schema/schema_state"))[0].items())
    relations = RelationSet([*RELATIONS, *(Relation(**one) for one in found.pop("relations"))])
    state = GraphState(**found, store=store, relations=relations)
    if state.version not in (None, SCHEMA_VERSION):
        raise GraphError(
            f"The graph in {graph.description} has schema version {state.version}, and this "
            f"release reads version {SCHEMA_VERSION}. Use the release that wrote it, or a later one."
        )
    return state


def _state_if_any(graph: Graph) -> GraphState | None:
    """It starts no server that has never held a graph."""
    return None if graph.server and not graph.server.has_store else graph_state(graph)


def relations_of(graph: Graph) -> RelationSet:
    """Return the graph's relations. A graph that holds nothing yet has ConceptNet's."""
    state = _state_if_any(graph)
    return state.relations if state else RELATIONS


def record_relations(graph: Graph, relations: RelationSet) -> None:
    """Record those of `relations` that come after ConceptNet's."""
    numbered = [asdict(one) | {"number": number} for number, one in enumerate(relations)]
    if added := numbered[len(RELATIONS) :]:
        graph.write(cypher("schema/record_relations"), relations=added)


def is_loaded(graph: Graph) -> bool:
    state = _state_if_any(graph)
    return bool(state and state.loads)


def require_loaded(graph: Graph) -> GraphState:
    """Return the state of a graph that holds facts and no half-loaded file. Nothing is written."""
    state = _state_if_any(graph)
    if state and state.unfinished:
        raise GraphError(
            f"The load of {state.unfinished[0]} into {graph.description} has not finished. "
            "Run `kbc load-conceptnet` on that file again. If it cannot finish, this Cypher "
            "settles for what was loaded: MATCH (l:KbcLoad) SET l.finished = true"
        )
    if not state or not state.loads:
        demo = graph.home / DEMO_FOLDER
        raise GraphError(
            f"There is no ConceptNet in {graph.description} yet. Run `kbc load-conceptnet` first."
            + f" For the demo's graph, add --home {shlex.quote(str(demo))}" * demo.is_dir()
        )
    return state


def require_up_to_date(graph: Graph) -> GraphState:
    """Like `require_loaded`, but first record the statuses that were set by plain Cypher."""
    state = require_loaded(graph)
    return graph_state(graph) if adopt_edits(graph) else state


def require_unchanged(graph: Graph, before: GraphState) -> None:
    """Refuse to go on with results from a graph that a load or a restore has changed since."""
    now = graph_state(graph)
    if now.unfinished or (now.store, now.loads) != (before.store, before.loads):
        cause = "loaded with other facts" if now.store == before.store else "restored"
        raise GraphError(
            f"The graph in {graph.description} was {cause} while this command ran, so its results "
            "were not written. Run the command again."
        )


@contextmanager
def unchanged(graph: Graph, before: GraphState) -> Iterator[None]:
    """Check `require_unchanged` after the block, and after an error that a change would explain."""
    try:
        yield
    except (InputError, GraphError, LookupError):
        require_unchanged(graph, before)
        raise
    require_unchanged(graph, before)


def require_ours(graph: Graph, state: GraphState, *, share_database: bool) -> None:
    """Refuse to write among other people's data, unless told to."""
    if state.version is not None or not state.nodes:
        return
    if state.concepts:
        raise GraphError(
            f"The database at {graph.description} holds :Concept nodes that kbc did not write, "
            "and they would be taken for ConceptNet's. Choose another with NEO4J_DATABASE or --uri."
        )
    if not share_database:
        raise GraphError(
            f"The database at {graph.description} holds other data ({state.nodes:,} nodes). "
            "Choose an empty one, or pass --share-database to load beside that data."
        )


def create_schema(graph: Graph, *, ids_only: bool = False) -> None:
    """Mark the database as kbc's, and create its constraints and indexes, or only that on ids."""
    graph.write(cypher("schema/schema_claim"), version=SCHEMA_VERSION)
    for statement in cypher("schema/schema_constraints").split(";")[: 1 if ids_only else -1]:
        graph.write(statement)
