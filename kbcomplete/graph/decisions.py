"""Record and undo batches of decisions through decide.cypher, which makes all status changes."""

import hashlib
import json
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypedDict, TypeVar

import neo4j

from kbcomplete.errors import KbcError
from kbcomplete.facts import Triple, concept_uri
from kbcomplete.graph.connection import Graph, Result
from kbcomplete.graph.decided_facts import settle_facts
from kbcomplete.util.progress import log
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

STATUSES = ("pending", "accepted", "rejected", "redundant")
#: The reviewer's name that is recorded for a status that someone set with plain Cypher.
BY_HAND = "cypher"
#: A larger batch takes several transactions, as each decision needs 15 kB of the server's heap.
MOST_AT_ONCE = 5000

Item = TypeVar("Item")


class Verdict(TypedDict, total=False):
    """A request to give a candidate a status. Once recorded, it is a decision."""

    key: str
    status: str
    #: The status that the reviewer saw. If it has changed since, the verdict is not applied.
    was: str
    note: str | None
    #: Whether the candidate was selected by its confidence, so that the verdict is no feedback.
    by_confidence: bool | None
    #: The id of the audit that vouches for the candidate, which nobody has read.
    audit: str
    #: The fact to accept in place of this candidate, as its canonical head, relation and tail.
    instead: Sequence[str]
    #: If the verdict is part of a correction, the key of the candidate that was wrong.
    correction: str
    #: Whether to record the verdict even if the candidate has that status already.
    again: bool
    #: Whether a rejection also takes the fact out of the graph, and keeps it out.
    removes: bool


class Undo(TypedDict):
    """A decision to take back. With no key, it drops the rest of an interrupted batch."""

    key: str | None
    batch: str


@dataclass(frozen=True, slots=True)
class Standing:
    """A candidate's current status, with the reviewer and the time of the decision that gave it."""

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
    """The result of decide.cypher for one candidate."""

    standing: Standing
    #: Whether this batch gave the status.
    ours: bool


class Batch:
    """Decisions that one undo takes back together. A retried transaction records them once."""

    def __init__(self, reviewer: str) -> None:
        self.reviewer, self.id = reviewer, uuid.uuid4().hex[:16]

    def run(
        self,
        work: neo4j.ManagedTransaction,
        verdicts: Sequence[Verdict] = (),
        undo: Sequence[Undo] = (),
    ) -> list[Answer]:
        """Record verdicts and undo decisions within the transaction `work`."""
        given = {"reviewer": self.reviewer, "batch": self.id, "verdicts": verdicts, "undo": undo}
        rows = list(work.run(cypher("review/decide"), given=given))
        settle_facts(work, [row["key"] for row in rows if row["applies"]])
        answers = [Answer(Standing(*standing), ours) for *standing, ours, _ in rows]
        if undo:
            ends = {end for one, _ in answers for end in (one.head, one.tail)}
            work.run(cypher("concepts/delete_unused_concepts"), uris=list(map(concept_uri, ends)))
        return answers

    def run_in_parts(
        self,
        graph: Graph,
        job: Callable[[Sequence[Item], neo4j.ManagedTransaction], list[Result]],
        items: Sequence[Item],
        request: object,
        *,
        undoes: bool = False,
    ) -> list[Result]:
        """Run `job` on `items` in transactions of at most `MOST_AT_ONCE`, and join the results.

        The items are first stored in the graph under a digest of `request`, which describes what
        the user asked for. If the same request was interrupted earlier, its stored items are
        finished instead of these: selecting again would reach further down the queue than the user
        meant. `undoes` marks a batch that takes decisions back.
        """
        self.id, done, stored = graph.write(
            cypher("review/batch_begin"),
            id=self.id,
            reviewer=self.reviewer,
            request=hashlib.sha256(
                json.dumps(request, sort_keys=True, default=str).encode()
            ).hexdigest(),
            undoes=undoes,
            items=json.dumps(items, ensure_ascii=False),
        )[0]
        if done:
            items = json.loads(stored)
            log.info("Finishing an interrupted batch: %s of %s are done.", *_counts(done, items))

        def advance(start: int, work: neo4j.ManagedTransaction) -> list[Result]:
            part = items[start : start + MOST_AT_ONCE]
            results = job(part, work) if part else []
            progress = {"done": start + len(part), "total": len(items)}
            work.run(cypher("review/batch_advance"), progress, id=self.id)
            return results

        try:
            starts = range(done, max(len(items), done + 1), MOST_AT_ONCE)
            return [one for start in starts for one in graph.transact(partial(advance, start))]
        except BaseException as error:
            error.add_note(self._what_was_committed(graph, items, undoes=undoes))
            raise

    def _what_was_committed(self, graph: Graph, items: Sequence[Any], *, undoes: bool) -> str:
        """Tell the user how much of an interrupted batch was committed, and how to go on.

        The count is read from the graph, since an interruption during a commit leaves the client
        without its outcome.
        """
        try:
            done = graph.write(cypher("review/batch_state"), id=self.id)[0]["done"]
        except KbcError:
            done, committed = 0, f"Some of its {len(items):,} changes may be committed."
        else:
            counts = _counts(len(items) if done is None else done, items)
            committed = "{} of its {} changes were committed.".format(*counts)
        advice = "" if done is None else " Run the same command again to finish it."
        if not undoes:
            advice += (
                f" `kbc undo --batch {self.id} {graph.as_option}` takes back this batch alone."
            )
        return f"The batch was interrupted. {committed}{advice}"


def _counts(done: int, items: Sequence[Any]) -> tuple[str, str]:
    return f"{done:,}", f"{len(items):,}"


def candidate_by_hand(
    work: neo4j.ManagedTransaction, fact: Triple, *, is_symmetric: bool, confidence: float
) -> neo4j.Record:
    """Return a fact's candidate, new or not, as `key`, `status`, `is_removed` and `is_fact`."""
    head, _, tail = fact.uris
    work.run(cypher("concepts/propose_concepts"), uris=[head, tail], names=fact[::2])
    # A relation that has been made symmetric may have a candidate in either order.
    keys = [fact.key, Triple(*fact[::-1]).key][: 1 + is_symmetric]
    about = {"head": head, "relation": fact.relation, "tail": tail, "symmetric": is_symmetric}
    found = work.run(cypher("review/add_by_hand"), about, keys=keys, confidence=confidence)
    return found.single(strict=True)


def plan_decisions(graph: Graph) -> None:
    """Find or create a candidate. Return its `key`, `status`, `is_removed` and `is_fact`."""

    class Rehearsed(Exception):
        """Rolls the transaction back."""

    def rehearse(work: neo4j.ManagedTransaction) -> None:
        Batch("").run(work, [Verdict(key="", status="pending")])
        raise Rehearsed

    with suppress(Rehearsed):
        graph.transact(rehearse)


def last_batch(graph: Graph, reviewer: str, batch: str | None) -> list[Undo]:
    """List the decisions, not yet undone, of `batch` or else of the reviewer's last batch."""
    rows = graph.read(cypher("review/last_batch"), reviewer=reviewer, batch=batch)
    return [row["undo"] for row in rows]


def last_decisions(graph: Graph, keys: Sequence[str]) -> list[Undo]:
    """List each key's last decision that is not undone, with the other parts of its correction."""
    return [row["undo"] for row in graph.read(cypher("review/last_decisions"), keys=keys)]


def adopt_edits(graph: Graph) -> bool:
    """Record each status set by a plain `SET c.status` as a decision. Say whether there was any."""
    verdicts = []
    for key, edited in graph.read(cypher("review/edited_statuses")):
        if status := parse_status(str(edited)):
            verdicts.append(Verdict(key=key, status=status, was=edited))
        else:
            log.warning("The status %r of %s is none of %s.", edited, key, ", ".join(STATUSES))
    if verdicts:
        batch = Batch(BY_HAND)
        for part in batches(verdicts, MOST_AT_ONCE):
            graph.transact(partial(batch.run, verdicts=part))
        log.info("Recorded %s decisions that were made in Cypher.", f"{len(verdicts):,}")
    return bool(verdicts)


def parse_status(typed_in: str) -> str | None:
    """Return the status that a typed word means, or None: `Accept` gives `accepted`."""
    word = typed_in.strip().lower()
    return next((status for status in STATUSES if status in (word, f"{word}ed")), None)
