"""Step through the pending candidates during one sitting, in the terminal or on the page."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kbcomplete.errors import ConflictError, InputError
from kbcomplete.facts import Candidate, Triple
from kbcomplete.graph.candidates import (
    Filters,
    candidates_by_key,
    candidates_with_keys,
    checked_filters,
    list_candidates,
)
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decisions import Verdict
from kbcomplete.graph.schema import relations_of
from kbcomplete.review.card import Card, card_of, sentence
from kbcomplete.review.decisions import record, undo

#: What a reviewer can do with a candidate, and the status that it then has.
ACTIONS = {
    "accepted": "accepted",
    "rejected": "rejected",
    "redundant": "redundant",
    "corrected": "rejected",
    "skipped": "pending",
}
_PAGE = 1000


class Mark(NamedTuple):
    """What a reviewer has chosen for a candidate. `instead` is the fact of a correction."""

    key: str
    action: str
    note: str | None = None
    instead: Triple | None = None


class _Step(NamedTuple):
    """The marks that took effect at one key press, and the batch that recorded them."""

    marks: list[Mark]
    batch: str | None


class Queue:
    """The candidates that await one reviewer, best first, and the steps taken so far.

    A decision names its candidate, so it can never reach another one than the reviewer saw. Each is
    written to the graph as it is made. With an audit's `sample` of keys, those are reviewed in
    their order, and blind.
    """

    def __init__(
        self,
        graph: Graph,
        reviewer: str | None,
        filters: Filters,
        sample: Sequence[str] | None = None,
    ) -> None:
        self.graph, self.reviewer, self._sample = graph, reviewer, sample
        self.relations = relations_of(graph)
        #: Every candidate that may have been shown, and the cards of those that are near the front.
        self._offered: dict[str, Candidate] = {}
        self._cards: dict[str, Card] = {}
        #: The keys that wait, in their order.
        self._waiting: dict[str, None] = {}
        self._steps: list[_Step] = []
        self._undone: list[_Step] = []
        self.narrow(filters)

    @property
    def is_blind(self) -> bool:
        return self._sample is not None

    @property
    def left(self) -> str:
        """The number of waiting candidates as text, with `+` if the graph may have more."""
        return f"{len(self._waiting):,}{'+' * self._has_more}"

    @property
    def tally(self) -> Counter[str]:
        return Counter(mark.action for step in self._steps for mark in step.marks)

    def narrow(self, filters: Filters) -> None:
        """Start again from the best candidate that these filters keep. The steps stay undoable."""
        self._fetch(checked_filters(self.graph, filters), set())

    def upcoming(self, count: int = 1) -> list[Card]:
        """Return the next cards, passing over the candidates that others have decided meanwhile."""
        while True:
            if len(self._waiting) < count and self._has_more:
                self._fetch(self.filters, self._skipped, list(self._waiting))
            keys = list(itertools.islice(self._waiting, count))
            now = candidates_by_key(self.graph, keys)
            if not (gone := [key for key in keys if key not in now or now[key][1] != "pending"]):
                break
            for key in gone:
                del self._waiting[key]
        self._cards = {key: self._cards.get(key) or self._card(self._offered[key]) for key in keys}
        return list(self._cards.values())

    def find(self, key: str) -> Card | None:
        """Return the card of any candidate, which may then be decided out of turn."""
        found = [] if self.is_blind else candidates_with_keys(self.graph, [key])
        self._offered |= {one.key: one for one in found}
        return next(map(self._card, found), None)

    def checklist(self, filters: Filters) -> list[Card]:
        """Return brief cards of the pending candidates that match, to be decided together."""
        found = [] if self.is_blind else list_candidates(self.graph, **filters)
        self._offered |= {one.key: one for one in found}
        return [card_of(one, self.relations, None) for one in found]

    def decide(self, marks: Sequence[Mark]) -> str:
        """Record some marks as one step, and return a sentence that says so."""
        if any(one.key not in self._offered or one.action not in ACTIONS for one in marks):
            raise InputError("That is no decision on a candidate of this sitting.")
        self._undone.clear()
        return self._apply(list(map(self._as_meant, marks)))

    def undo(self) -> str:
        """Take back this sitting's last step, and put its candidates at the front."""
        if not self._steps:
            raise InputError("Nothing of this sitting is left to undo.")
        step = self._steps[-1]
        decided = [one for one in step.marks if one.action != "skipped"]
        now = candidates_by_key(self.graph, [one.key for one in decided])
        if any(one.key not in now or now[one.key][1] != ACTIONS[one.action] for one in decided):
            self._steps.pop()
            raise ConflictError(f"That has changed since, and stays. {self._said(step.marks)}")
        if step.batch:
            undo(self.graph, batch=step.batch, reviewer=self.reviewer)
        self._undone.append(self._steps.pop())
        self._skipped -= {one.key for one in step.marks}
        self._waiting = dict.fromkeys([*(one.key for one in step.marks), *self._waiting])
        return f"Undone. {self._said(step.marks)}"

    def redo(self) -> str:
        """Take the step that was last undone again."""
        if not self._undone:
            raise InputError("Nothing is left to redo.")
        said = self._apply(self._undone[-1].marks)
        self._undone.pop()
        return said

    def _as_meant(self, mark: Mark) -> Mark:
        """Make a correction of an acceptance whose fact was edited. Other marks ignore an edit."""
        fact = mark.instead.canonical(self.relations) if mark.instead else None
        if fact and fact.key != mark.key and mark.action in ("accepted", "corrected"):
            return mark._replace(action="corrected", instead=fact)
        return Mark(mark.key, "accepted" if mark.action == "corrected" else mark.action, mark.note)

    def _apply(self, marks: list[Mark]) -> str:
        verdicts = [
            Verdict(key=one.key, status=ACTIONS[one.action], note=one.note)
            | (Verdict(instead=one.instead) if one.instead else Verdict())
            for one in marks
            if one.action != "skipped"
        ]
        if not verdicts:
            self._advance(marks, None, ())
            return self._said(marks)
        try:
            outcome = record(self.graph, verdicts, self.reviewer)
        except ConflictError as error:
            self._advance(marks, error.batch, error.changed)
            raise
        taken = self._advance(marks, outcome.batch, [one.key for one in outcome.changed])
        if not taken:
            raise ConflictError(f"{outcome.unchanged[0]} already.")
        return self._said(taken)

    def _advance(self, marks: list[Mark], batch: str | None, changed: Sequence[str]) -> list[Mark]:
        """Move past the marked candidates, and keep the marks that took effect as a step."""
        for mark in marks:
            self._waiting.pop(mark.key, None)
        self._skipped |= {one.key for one in marks if one.action == "skipped"}
        if taken := [one for one in marks if one.key in changed or one.action == "skipped"]:
            self._steps.append(_Step(taken, batch))
        return taken

    def _fetch(self, filters: Filters, skipped: set[str], first: Sequence[str] = ()) -> None:
        """Read the next page of candidates, which come after those that are `first` in line."""
        if self._sample is not None:
            found, has_more = candidates_with_keys(self.graph, self._sample), False
        else:
            size = filters.get("limit") or len(skipped) + len(first) + _PAGE
            found = list_candidates(self.graph, **filters | Filters(limit=size))
            has_more = not filters.get("limit") and len(found) == size
        self._offered |= {one.key: one for one in found}
        pending = (one.key for one in found if one.status == "pending" and one.key not in skipped)
        self.filters, self._skipped, self._has_more = filters, skipped, has_more
        self._waiting = dict.fromkeys([*first, *pending])

    def _card(self, candidate: Candidate) -> Card:
        return card_of(candidate, self.relations, self.graph, is_blind=self.is_blind)

    def _said(self, marks: Sequence[Mark]) -> str:
        if len(marks) > 1:
            counts = sorted(Counter(one.action for one in marks).items())
            return ", ".join(f"{count} {action}" for action, count in counts) + "."
        ((key, action, _, instead),) = marks
        fact = sentence(instead or self._offered[key].triple, self.relations)
        return f"{'Corrected to' if instead else action.capitalize()}: {fact}."
