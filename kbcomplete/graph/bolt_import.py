"""Adding facts to a running database, in batches that are safe to repeat."""

import uuid
from collections.abc import Iterator
from typing import Any

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import concept_name
from kbcomplete.graph.assertions import Assertions
from kbcomplete.graph.concepts import ids_by_uri, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import GraphState
from kbcomplete.progress import progress_bar
from kbcomplete.queries import cypher
from kbcomplete.sequences import batches

Write = tuple[str, dict[str, Any]]


def import_over_bolt(graph: Graph, assertions: Assertions, digest: str, before: GraphState) -> None:
    """An empty graph needs no MERGE. The load's node counts the batches, so none is made twice."""
    known = ids_by_uri(graph, assertions.uris) if before.concepts else {}
    missing = [uri for uri in assertions.uris if uri not in known]
    known.update({uri: number for number, uri in enumerate(missing, next_concept_id(graph))})
    ids = np.array([known[uri] for uri in assertions.uris])
    attempt = uuid.uuid4().hex
    with progress_bar("Writing", len(missing) + len(assertions), " rows") as bar:
        writes = _writes(assertions, ids, missing, known, merge=before.facts > 0)
        for number, (query, columns) in enumerate(writes):
            graph.write(query, digest=digest, step=f"{attempt} {number}", **columns)
            bar.update(len(columns["ids" if "ids" in columns else "heads"]))


def _writes(
    assertions: Assertions, ids: Array, missing: list[str], known: dict[str, int], *, merge: bool
) -> Iterator[Write]:
    for uris in batches(missing):
        names = list(map(concept_name, uris))
        yield (
            cypher("load_concepts"),
            {"ids": [known[uri] for uri in uris], "uris": uris, "names": names},
        )
    for relation, columns in assertions.by_relation():
        # The name comes from our own table. Dynamic types are unreliable in early 5.26.
        query = cypher("load_facts" if merge else "load_first_facts").replace(
            ":RELATION", f":{relation}"
        )
        for heads, tails, provenances in map(np.transpose, batches(columns.T)):
            distinct, places = np.unique(provenances, return_inverse=True)
            details = [
                one._asdict() | {"sources": one.sources or None}  # as the importer has it
                for one in map(assertions.provenances.__getitem__, distinct.tolist())
            ]
            ends = {"heads": ids[heads].tolist(), "tails": ids[tails].tolist()}
            yield query, ends | {"places": places.tolist(), "details": details}
