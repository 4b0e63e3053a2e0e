"""The schema's version, and whether a database is fit to read or write."""

import shlex
from dataclasses import dataclass

from kbcomplete.errors import GraphError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import adopt_edits
from kbcomplete.places import DEMO_FOLDER
from kbcomplete.queries import cypher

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

    @property
    def loaded_facts(self) -> int:
        return max(1, self.facts - self.accepted)


def graph_state(graph: Graph) -> GraphState:
    """What the database holds. Refuses a schema that a later release wrote."""
    state = GraphState(**graph.read(cypher("schema_state"))[0])
    if state.version is not None and state.version > SCHEMA_VERSION:
        raise GraphError(
            f"The graph in {graph.description} has schema version {state.version}, and this "
            f"release reads up to {SCHEMA_VERSION}. Upgrade kbcomplete."
        )
    return state


def _state_if_any(graph: Graph) -> GraphState | None:
    """It starts no server that has never held a graph."""
    return None if graph.server and not graph.server.has_store else graph_state(graph)


def is_loaded(graph: Graph) -> bool:
    state = _state_if_any(graph)
    return bool(state and state.loads)


def require_loaded(graph: Graph) -> GraphState:
    """The state of a graph that holds facts and no half-loaded file, brought up to date."""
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
    migrating = state.version != SCHEMA_VERSION
    if migrating:
        create_schema(graph, state)
    return graph_state(graph) if adopt_edits(graph) or migrating else state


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


def create_schema(graph: Graph, state: GraphState, *, ids_only: bool = False) -> None:
    """Create the schema, or migrate an older one. The version rises last, so a cut run repeats."""
    graph.write(cypher("schema_claim"), version=state.version or SCHEMA_VERSION)
    for statement in cypher("schema_constraints").split(";")[: 1 if ids_only else -1]:
        graph.write(statement)
    if state.version == 1:
        while graph.write(cypher("migrate_to_2"))[0]["captioned"]:
            pass
        graph.write(cypher("schema_claim"), version=SCHEMA_VERSION)
