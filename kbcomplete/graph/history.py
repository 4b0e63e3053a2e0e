"""What has been decided so far."""

from dataclasses import dataclass

from kbcomplete.facts import Keys, plain_keys
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.util.queries import cypher


@dataclass(frozen=True, slots=True)
class Decision:
    key: str
    head: str
    relation: str
    tail: str
    status: str
    reviewer: str
    #: In UTC, as ISO 8601.
    at: str
    batch: str
    undone_by: str | None
    undone_at: str | None
    note: str | None


@dataclass(frozen=True)
class Progress:
    #: all, confidence or relation.
    by: str
    group: str
    pending: int
    accepted: int
    rejected: int
    #: The accepted share of the decided.
    acceptance: float | None


def history(graph: Graph, keys: Keys | None = None, *, limit: int | None = None) -> list[Decision]:
    """Decisions, undone ones included, the last first."""
    require_up_to_date(graph)
    chosen = None if keys is None else plain_keys(keys)
    return [
        Decision(*row) for row in graph.read(cypher("review/history"), keys=chosen, limit=limit)
    ]


def review_progress(graph: Graph) -> list[Progress]:
    """Counts and the acceptance rate: of all candidates, by confidence and by relation."""
    require_up_to_date(graph)
    return [Progress(*row) for row in graph.read(cypher("review/progress"))]
