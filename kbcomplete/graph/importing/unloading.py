"""Take one source's facts out of the graph, and leave all other sources and every decision."""

from collections.abc import Sequence
from dataclasses import dataclass

import neo4j

from kbcomplete.errors import InputError
from kbcomplete.graph.concepts import id_ranges
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decided_facts import settle_all_facts
from kbcomplete.graph.decisions import adopt_edits
from kbcomplete.graph.origins import source_of
from kbcomplete.graph.schema import graph_state, state_if_any
from kbcomplete.server.managed import write_lock
from kbcomplete.util.plain_text import file_name
from kbcomplete.util.queries import cypher

#: The files in ConceptNet's format count as this one source, as a fact does not say which had it.
CONCEPTNET = "conceptnet"


@dataclass(frozen=True)
class UnloadReport:
    #: The facts that the source had, and how many of them are gone because nothing else has them.
    facts: int
    deleted_facts: int
    deleted_concepts: int


def unload(graph: Graph, source: str) -> UnloadReport:
    """Take out a loaded file, or the rows that name this `source` in their column of that name.

    A fact stays if another source has it too, or if a reviewer accepted it. An interrupted unload
    is finished by repeating it.
    """
    with write_lock(graph.home):
        loads = graph.read(cypher("load/loads")) if state_if_any(graph) else []
        datasets, left = _chosen(loads, source)
        graph.announce(f"Unloading {source} from")
        adopt_edits(graph)
        before, ranges = graph_state(graph), list(id_ranges(graph))
        query = cypher("load/unload_facts")
        facts = sum(graph.write(query, datasets=datasets, **ids)[0]["facts"] for ids in ranges)
        settle_all_facts(graph, accepted=True)
        gone = {one["digest"] for one in left if not one["datasets"]}
        has_tables = any(one["datasets"] and one["digest"] not in gone for one in loads)
        for ids in ranges:
            graph.write(cypher("load/unload_concepts"), has_tables=has_tables, **ids)
        graph.write(cypher("load/unload_finish"), loads=left)
        after = graph_state(graph)
    return UnloadReport(facts, before.facts - after.facts, before.concepts - after.concepts)


def _chosen(
    loads: Sequence[neo4j.Record], source: str
) -> tuple[list[str] | None, list[dict[str, object]]]:
    """Return the source's datasets, or None for ConceptNet's, and what stays of its loads."""
    tables = [one for one in loads if one["datasets"] is not None]
    for name in (source, file_name(source)):
        datasets = {
            dataset
            for one in tables
            for dataset in one["datasets"]
            if name in (one["file"], source_of(dataset))
        }
        if datasets:
            return sorted(datasets), [
                {"digest": one["digest"], "datasets": sorted(set(one["datasets"]) - datasets)}
                for one in tables
                if datasets.intersection(one["datasets"])
            ]
    others = [one for one in loads if one["datasets"] is None]
    files = {one["file"] for one in others}
    if others and (source.lower() == CONCEPTNET or files == {file_name(source)}):
        return None, [{"digest": one["digest"], "datasets": []} for one in others]
    if file_name(source) in files:
        raise InputError(
            f"The facts of {', '.join(sorted(files))} cannot be told apart, as all are in "
            f"ConceptNet's format. `kbc unload {CONCEPTNET}` takes out all of them."
        )
    names = {name for one in tables for name in (one["file"], *map(source_of, one["datasets"]))}
    known = ", ".join([CONCEPTNET] * bool(others) + sorted(names)[:50]) or "none"
    raise InputError(f"There is no source {source!r}. The graph's sources are: {known}.")
