"""Store audits: each is a queue as it once stood, and a random sample of it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from kbcomplete.graph.candidates import Filters
from kbcomplete.graph.connection import Graph
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches


class Audit(NamedTuple):
    id: str
    #: The candidates that were pending when the sample was drawn, best first.
    keys: list[str]
    confidences: list[float]
    sample: list[str]


class AuditedStatus(NamedTuple):
    relation: str
    status: str
    #: Whether it was decided in bulk by its confidence, which says nothing of its truth.
    is_unread: bool


def record_audit(graph: Graph, filters: Filters, audit: Audit) -> None:
    graph.write(cypher("review/record_audit"), filters=_described(filters), **audit._asdict())


def open_audit(graph: Graph, filters: Filters) -> Audit | None:
    """Return the latest audit with these filters, unless its offer has been accepted."""
    rows = graph.read(cypher("review/open_audit"), filters=_described(filters))
    return Audit(*rows[0]) if rows else None


def audited_statuses(graph: Graph, keys: Sequence[str]) -> dict[str, AuditedStatus]:
    """Return how each of these candidates stands now. A withdrawn one is left out."""
    query = cypher("review/audited_statuses")
    rows = (row for batch in batches(keys) for row in graph.read(query, keys=batch))
    return {key: AuditedStatus(*state) for key, *state in rows}


def _described(filters: Filters) -> str:
    return json.dumps(
        {name: one for name, one in filters.items() if one is not None}, sort_keys=True
    )
