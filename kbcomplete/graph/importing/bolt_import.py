"""Add facts to a running database over Bolt, in batches that are safe to repeat."""

import uuid
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from kbcomplete.facts import concept_name
from kbcomplete.graph.concepts import ids_by_uri, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.schema import GraphState, create_schema
from kbcomplete.util.arrays import ConceptIds
from kbcomplete.util.progress import progress_bar
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches, prefetch

Write = tuple[str, dict[str, Any]]


def import_over_bolt(graph: Graph, assertions: Assertions, digest: str, before: GraphState) -> None:
    """Write the concepts that the graph lacks, and then the facts.

    Concepts are written with CREATE, and so are facts if the graph had none, as it needs no MERGE.
    The `KbcLoad` node records the last such batch, so that a retry does not write it twice.
    """
    known = ids_by_uri(graph, assertions.uris) if before.concepts else {}
    missing = [uri for uri in assertions.uris if uri not in known]
    known.update({uri: number for number, uri in enumerate(missing, next_concept_id(graph))})
    ids = np.array([known[uri] for uri in assertions.uris])
    attempt = uuid.uuid4().hex
    steps = (f"{attempt} {number}" for number in count())
    with progress_bar("Writing", len(missing) + len(assertions), " rows") as bar:
        for uris in batches(missing):
            new = {"ids": [known[uri] for uri in uris], "names": list(map(concept_name, uris))}
            graph.write(
                cypher("load/load_concepts"), digest=digest, step=next(steps), uris=uris, **new
            )
            bar.update(len(uris))
        if not before.concepts:
            create_schema(graph)
        for query, columns in prefetch(_fact_writes(assertions, ids, merge=before.facts > 0)):
            graph.write(query, digest=digest, step=next(steps), **columns)
            bar.update(len(columns["heads"]))


def _fact_writes(assertions: Assertions, ids: ConceptIds, *, merge: bool) -> Iterator[Write]:
    """Yield a query and its parameters for each batch of facts. `ids` has the id of each URI."""
    for relation, columns in assertions.by_relation():
        query = cypher("load/load_facts" if merge else "load/load_first_facts", relation)
        for heads, tails, provenances in map(np.transpose, batches(columns.T)):
            distinct, indices = np.unique(provenances, return_inverse=True)
            details = [assertions.provenances[one].properties() for one in distinct.tolist()]
            ends = {"heads": ids[heads].tolist(), "tails": ids[tails].tolist()}
            yield query, ends | {"detail_indices": indices.tolist(), "details": details}
