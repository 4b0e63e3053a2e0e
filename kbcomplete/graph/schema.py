"""Create the schema, read the database's state, and check that it is fit to read or write."""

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

#: Version 3 only adds to version 2, so a graph of that is read as it is. `create_schema` migrates
#: it, before anything is written that version 2 cannot hold.
SCHEMA_VERSION, _OLDEST_VERSION = 3, 2


@dataclass(frozen=True)
class GraphState:
    """A snapshot of the database's schema version, counts and loads."""

    #: None in a database that kbc has never written to.
    version: int | None
    #: A counter that rises with every decision and undo.
    revision: int
    nodes: int
    concepts: int
    facts: int
    candidates: int
    accepted: int
    #: The digests of the sets of facts that were loaded completely.
    loads: list[str]
    #: The files whose load was interrupted or is under way.
    unfinished: list[str]
    #: The id of the managed server's store, which changes when a restore or an import replaces it.
    store: str
    #: ConceptNet's relations, and then those that the graph has recorded.
    relations: RelationSet

    @property
    def has_conceptnet(self) -> bool:
        """Whether a file in ConceptNet's format is loaded. Only a table's digest has a slash."""
        return any("/" not in digest for digest in self.loads)

    @property
    def loaded_facts(self) -> int:
        """The number of facts less the accepted candidates, but at least 1, to divide by."""
        return max(1, self.facts - self.accepted)


def graph_state(graph: Graph) -> GraphState:
    """Read the database's state, and refuse a schema version that this release cannot read."""
    store = graph.server.store_id if graph.server else ""
    found = dict(graph.read(cypher("schema/schema_state"))[0].items())
    relations = RelationSet([*RELATIONS, *(Relation(**one) for one in found.pop("relations"))])
    state = GraphState(**found, store=store, relations=relations)
    if state.version not in (None, _OLDEST_VERSION, SCHEMA_VERSION):
        raise GraphError(
            f"The graph in {graph.description} has schema version {state.version}, and this "
            f"release reads versions {_OLDEST_VERSION} to {SCHEMA_VERSION}. "
            "Use the release that wrote it, or a later one."
        )
    return state


def state_if_any(graph: Graph) -> GraphState | None:
    """Return the graph's state, or None, without starting it, if a managed server has no store."""
    return graph_state(graph) if graph.exists else None


def relations_of(graph: Graph) -> RelationSet:
    """Return the graph's relations. A graph that holds nothing yet has ConceptNet's."""
    state = state_if_any(graph)
    return state.relations if state else RELATIONS


def record_relations(graph: Graph, relations: RelationSet) -> None:
    """Record those of `relations` that come after ConceptNet's."""
    if own := list(map(asdict, relations.own)):
        graph.write(cypher("schema/record_relations"), relations=own, first=len(RELATIONS))


def is_loaded(graph: Graph) -> bool:
    """Say whether at least one load into the graph has finished."""
    state = state_if_any(graph)
    return bool(state and state.loads)


def require_loaded(graph: Graph) -> GraphState:
    """Return the state of a graph that holds facts and no half-loaded file. Nothing is written."""
    state = state_if_any(graph)
    if state and state.unfinished:
        raise GraphError(
            f"The load of {state.unfinished[0]} into {graph.description} has not finished. "
            "Load that file again. If it cannot finish, this Cypher "
            "settles for what was loaded: MATCH (l:KbcLoad) SET l.finished = true"
        )
    if not state or not (state.loads or (state.version and state.candidates)):
        demo = graph.home / DEMO_FOLDER
        raise GraphError(
            f"There are no facts in {graph.description} yet. Run `kbc load-conceptnet` first, or "
            "`kbc load` for your own."
            + f" For the demo's graph, add --home {shlex.quote(str(demo))}"
            * demo.is_dir()
        )
    return state


def require_up_to_date(graph: Graph) -> GraphState:
    """Require a loaded graph, record the statuses set by plain Cypher, and return the state."""
    state = require_loaded(graph)
    return graph_state(graph) if adopt_edits(graph) else state


def open_for_edits(graph: Graph) -> None:
    """Make a graph that may still be empty ready for a fact by hand."""
    state = graph_state(graph)
    require_ours(graph, state, share_database=False)
    if state.version != SCHEMA_VERSION:
        create_schema(graph)
    if state.concepts or state.unfinished:
        require_up_to_date(graph)


def require_unchanged(graph: Graph, before: GraphState) -> None:
    """Raise `GraphError` if a load or a restore has changed the graph since the state `before`."""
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
    """Refuse a database that holds only others' data, unless `share_database` allows it.

    A database with :Concept nodes that kbc did not write is always refused.
    """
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
    """Mark the database as kbc's, and create its constraints and indexes.

    With `ids_only`, only the constraint on concept ids is created.
    """
    graph.write(cypher("schema/schema_claim"), version=SCHEMA_VERSION)
    for statement in cypher("schema/schema_constraints").split(";")[: 1 if ids_only else -1]:
        graph.write(statement)
