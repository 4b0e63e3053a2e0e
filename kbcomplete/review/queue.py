"""Step through the pending candidates during one interactive review."""

from collections import Counter, deque
from typing import NamedTuple

from kbcomplete.errors import ConflictError, InputError
from kbcomplete.facts import Candidate, Triple
from kbcomplete.graph.candidates import Filters, candidates_by_key, checked_filters, list_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict
from kbcomplete.graph.schema import relations_of
from kbcomplete.review.decisions import Outcome, record, undo

_PAGE = 1000


class _Step(NamedTuple):
    candidate: Candidate
    #: One of accepted, corrected, rejected and skipped.
    action: str
    outcome: Outcome


class Queue:
    """The candidates that await one reviewer, best first, and the steps taken so far.

    Each decision is written to the graph as it is made.
    """

    def __init__(self, graph: Graph, reviewer: str | None, filters: Filters) -> None:
        self.graph, self._reviewer, self._filters = graph, reviewer, checked_filters(graph, filters)
        self.relations = relations_of(graph)
        self._waiting: deque[Candidate] = deque()
        self._steps: list[_Step] = []
        self._has_more = True
        self._refill()

    @property
    def current(self) -> Candidate | None:
        return self._waiting[0] if self._waiting else None

    @property
    def left(self) -> str:
        """The number of waiting candidates as text, with `+` if the graph may have more."""
        return f"{len(self._waiting):,}{'+' * self._has_more}"

    @property
    def tally(self) -> Counter[str]:
        return Counter(step.action for step in self._steps)

    def accept(self, fact: Triple, note: str | None) -> None:
        """Accept the current candidate, or `fact` in its place."""
        fact = fact.canonical(self.relations)
        if fact.key == self._waiting[0].key:
            self._decide("accepted", "accepted", note)
        else:
            self._decide("corrected", "rejected", note, fact)

    def reject(self, note: str | None) -> None:
        self._decide("rejected", "rejected", note)

    def skip(self) -> None:
        self._steps.append(_Step(self._waiting[0], "skipped", Outcome([], [])))
        self._advance()

    def undo(self) -> None:
        """Take back this review's last step, and make that candidate the current one again."""
        if not self._steps:
            raise InputError("Nothing of this sitting is left to undo.")
        candidate, _, outcome = self._steps[-1]
        changed = outcome.changed
        now = candidates_by_key(self.graph, [one.key for one in changed])
        if any(one.key not in now or now[one.key][1] != one.status for one in changed):
            self._steps.pop()
            raise ConflictError(f"The decision on {' '.join(candidate.triple)} has changed since.")
        if outcome.batch:
            undo(self.graph, batch=outcome.batch, reviewer=self._reviewer)
        self._steps.pop()
        self._waiting.appendleft(candidate)

    def _decide(
        self, action: str, status: str, note: str | None, instead: Triple | None = None
    ) -> None:
        candidate = self._waiting[0]
        verdict = Verdict(key=candidate.key, status=status, note=note)
        if instead:
            verdict["instead"] = instead
        try:
            outcome = record(self.graph, [verdict], self._reviewer)
            if not outcome.changed:
                raise ConflictError(f"{outcome.unchanged[0]} already.")
        except ConflictError:
            self._advance()
            raise
        self._steps.append(_Step(candidate, action, outcome))
        self._advance()

    def _advance(self) -> None:
        self._waiting.popleft()
        self._refill()

    def _refill(self) -> None:
        """Fetch the next page of candidates, without the skipped ones, if none is waiting."""
        if self._waiting or not self._has_more:
            return
        skipped = {step.candidate.key for step in self._steps if step.action == "skipped"}
        limit = self._filters.get("limit")
        page = self._filters | Filters(limit=limit or len(skipped) + _PAGE)
        found = list_candidates(self.graph, **page)
        self._waiting.extend(one for one in found if one.key not in skipped)
        self._has_more = not limit and len(found) == page["limit"]
