"""Read the history of decisions, and count how far the review has come."""

from dataclasses import dataclass

from kbcomplete.facts import Keys, plain_keys
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.util.queries import cypher


@dataclass(frozen=True, slots=True)
class Decision:
    """One entry of the history: the status that a reviewer gave a candidate."""

    key: str
    head: str
    relation: str
    tail: str
    status: str
    reviewer: str
    #: The time of the decision in UTC, as ISO 8601.
    at: str
    batch: str
    undone_by: str | None
    undone_at: str | None
    note: str | None


@dataclass(frozen=True)
class Progress:
    """The number of candidates with each status, in one group of candidates."""

    #: How the candidates are grouped: `all`, `confidence` or `relation`.
    by: str
    group: str
    pending: int
    accepted: int
    rejected: int
    #: accepted / (accepted + rejected), or None if nothing in the group is decided.
    acceptance: float | None
    #: Those that are true, but add nothing to the graph.
    redundant: int = 0


def history(graph: Graph, keys: Keys | None = None, *, limit: int | None = None) -> list[Decision]:
    """List the decisions on `keys`, or on all candidates, newest first, undone ones included."""
    require_up_to_date(graph)
    chosen = None if keys is None else plain_keys(keys)
    return [
        Decision(*row) for row in graph.read(cypher("review/history"), keys=chosen, limit=limit)
    ]


def review_progress(graph: Graph) -> list[Progress]:
    """Return status counts and the acceptance rate: overall, by confidence and by relation."""
    require_up_to_date(graph)
    return [Progress(*row) for row in graph.read(cypher("review/progress"))]
