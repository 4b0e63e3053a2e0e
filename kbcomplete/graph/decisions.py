"""Running decide.cypher, through which every change of a status goes."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypedDict, TypeVar

import neo4j

from kbcomplete.graph.connection import Graph, Result
from kbcomplete.progress import log
from kbcomplete.queries import cypher
from kbcomplete.sequences import batches

STATUSES = ("pending", "accepted", "rejected")
#: The reviewer of a status that was set by hand, as last_batch.cypher spells it.
BY_HAND = "cypher"
#: A larger batch takes several transactions, as each decision needs 15 kB of the server's heap.
MOST_AT_ONCE = 5000

Item = TypeVar("Item")


class Verdict(TypedDict, total=False):
    key: str
    status: str
    #: The status that the reviewer saw. If the candidate has another by now, it keeps that.
    was: str
    note: str | None
    by_confidence: bool | None


@dataclass(frozen=True, slots=True)
class Standing:
    """A candidate's status, and who gave it when."""

    key: str
    head: str
    relation: str
    tail: str
    status: str
    reviewer: str | None
    at: str | None

    def __str__(self) -> str:
        given = f" by {self.reviewer} at {self.at}" if self.reviewer else ""
        return f"{self.key} ({self.head} {self.relation} {self.tail}) is {self.status}{given}"


class Answer(NamedTuple):
    standing: Standing
    #: Whether this batch gave the status.
    ours: bool


class Batch:
    """Decisions that one undo takes back together. A retried transaction records them once."""

    def __init__(self, reviewer: str) -> None:
        self._given: dict[str, Any] = {"reviewer": reviewer, "batch": uuid.uuid4().hex[:16]}

    def run(
        self,
        work: neo4j.ManagedTransaction,
        verdicts: Sequence[Verdict] = (),
        undo: Sequence[Mapping[str, str]] = (),
    ) -> list[Answer]:
        rows = work.run(cypher("decide"), self._given, verdicts=verdicts, undo=undo)
        return [Answer(Standing(*standing), ours) for *standing, ours in rows]


def in_parts(
    graph: Graph,
    job: Callable[[Sequence[Item], neo4j.ManagedTransaction], list[Result]],
    items: Sequence[Item],
) -> list[Result]:
    """Runs `job` on as many decisions at a time as one transaction can hold."""
    parts = batches(items, MOST_AT_ONCE)
    return [one for part in parts for one in graph.transact(partial(job, part))]


def adopt_edits(graph: Graph) -> bool:
    """Turn each plain `SET c.status` into a decision, and say whether there was any."""
    verdicts = []
    for key, edited in graph.read(cypher("edited_statuses")):
        if status := status_meant(str(edited)):
            verdicts.append(Verdict(key=key, status=status, was=edited))
        else:
            log.warning("The status %r of %s is none of %s.", edited, key, ", ".join(STATUSES))
    if verdicts:
        batch = Batch(BY_HAND)
        in_parts(graph, lambda part, work: batch.run(work, part), verdicts)
        log.info("Recorded %s decisions that were made in Cypher.", f"{len(verdicts):,}")
    return bool(verdicts)


def status_meant(typed_in: str) -> str | None:
    """`Accept` is `accepted`."""
    word = typed_in.strip().lower()
    return next((status for status in STATUSES if status in (word, f"{word}ed")), None)
