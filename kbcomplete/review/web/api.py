"""Answer the page's requests. Each browser tab has a sitting of its own, with its own undo."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

import msgspec
from flask import Blueprint, Response, request

from kbcomplete.errors import ConflictError, InputError
from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import Filters, checked_filters, list_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.history import history, review_progress
from kbcomplete.graph.runs import list_runs
from kbcomplete.review.decisions import edited, undo
from kbcomplete.review.queue import Mark, Queue
from kbcomplete.util.identity import reviewer_name

#: The page holds this many cards, so that the next one shows without waiting for the server.
_CARDS_AHEAD = 4
#: No screen has room for a longer checklist.
_LONGEST_CHECKLIST, _LONGEST_HISTORY = 100, 100
_KEY = re.compile(r"(?:\bkey\W+|^\W*|#)(k[a-z2-7]{12})\b", re.IGNORECASE)

Chance = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Narrowing(msgspec.Struct, forbid_unknown_fields=True):
    """The filters that the page can set. They mean what those of `Filters` do."""

    relations: list[str] | None = None
    concept: str | None = None
    tail: str | None = None
    search: str | None = None
    basis: str | None = None
    run: str | None = None
    min_confidence: Chance | None = None
    max_confidence: Chance | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, lt=2**31)] | None = None


class Request(msgspec.Struct):
    """The body of any request. Each route reads the fields that it needs."""

    sitting: str
    reviewer: str = ""
    filters: Narrowing | None = None
    marks: list[Mark] = []
    #: What the reviewer has typed or pasted: a key, or words to search for.
    text: str = ""


Route = TypeVar("Route", bound=Callable[[Queue, Request], object])


class Sittings:
    """The queues of the tabs that are open. With an audit's `sample`, all of them are blind."""

    def __init__(
        self,
        graph: Graph,
        reviewer: str | None,
        filters: Filters,
        sample: Sequence[str] | None = None,
    ) -> None:
        self.graph, self.reviewer, self._sample = graph, reviewer_name(reviewer), sample
        self._filters = checked_filters(graph, filters)
        self.is_blind, self.finished = sample is not None, threading.Event()
        self._queues: dict[str, Queue] = {}
        self._locks: dict[str, threading.Lock] = {}
        # This refuses an empty graph or a wrong filter now, rather than on the page.
        list_candidates(graph, **self._filters | Filters(limit=1))

    @contextmanager
    def queue(self, sitting: str, reviewer: str) -> Iterator[Queue]:
        """Provide a sitting's queue, for one request at a time."""
        with self._locks.setdefault(sitting, threading.Lock()):
            if sitting not in self._queues:
                self._queues[sitting] = Queue(self.graph, None, self._filters, self._sample)
            self._queues[sitting].reviewer = reviewer.strip() or self.reviewer
            yield self._queues[sitting]

    def tally(self) -> dict[str, int]:
        return dict(sum((queue.tally for queue in self._queues.values()), Counter[str]()))


def routes(sittings: Sittings) -> Blueprint:
    """Return the routes. Each takes a `Request` as JSON, and answers in JSON."""
    api = Blueprint("api", __name__)

    def route(answer: Route) -> Route:
        def view() -> Response:
            try:
                asked = msgspec.json.decode(request.get_data(), type=Request)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise InputError(f"That request cannot be used: {error}.") from error
            with sittings.queue(asked.sitting, asked.reviewer) as queue:
                result = answer(queue, asked)
            return Response(msgspec.json.encode(result), mimetype="application/json")

        name = answer.__name__.strip("_")
        api.add_url_rule(f"/{name}", name, view, methods=["POST"])
        return answer

    for answer in (_start, _narrow, _decide, _undo, _redo, _find, _edit, _checklist):
        route(answer)
    for answer in () if sittings.is_blind else (_progress, _history, _take_back):
        route(answer)

    @route
    def _finish(_queue: Queue, _asked: Request) -> object:
        threading.Timer(0.2, sittings.finished.set).start()  # The answer is sent first.
        return {}

    return api


def _state(queue: Queue, step: Callable[[], str] = str) -> dict[str, Any]:
    """Take a step, and return what became of it, with the cards that come next."""
    try:
        outcome = {"said": step()}
    except ConflictError as error:
        outcome = {"conflict": str(error)}
    cards = queue.upcoming(_CARDS_AHEAD)
    counts = {"left": queue.left, "tally": dict(queue.tally)}
    return outcome | counts | {"cards": cards, "filters": queue.filters}


def _start(queue: Queue, _asked: Request) -> object:
    return _state(queue) | {
        "reviewer": queue.reviewer,
        "is_blind": queue.is_blind,
        "wordings": {relation.name: relation.wording for relation in queue.relations},
        "runs": [] if queue.is_blind else [(one.id, one.files) for one in list_runs(queue.graph)],
    }


def _narrow(queue: Queue, asked: Request) -> object:
    queue.narrow(_filters(asked))
    return _state(queue)


def _decide(queue: Queue, asked: Request) -> object:
    marks = [
        one._replace(instead=edited(queue.graph, one.instead, *one.instead)) if one.instead else one
        for one in asked.marks
    ]
    return _state(queue, lambda: queue.decide(marks))


def _undo(queue: Queue, _asked: Request) -> object:
    return _state(queue, queue.undo)


def _redo(queue: Queue, _asked: Request) -> object:
    return _state(queue, queue.redo)


def _find(queue: Queue, asked: Request) -> object:
    """Look for the candidate whose key is in a text, such as Neo4j Browser's `key: k...`."""
    keys = (key.lower() for key in _KEY.findall(asked.text))
    card = next(filter(None, map(queue.find, keys)), None)
    standing = [one for one in history(queue.graph, card.key) if not one.undone_by] if card else []
    return {"card": card, "decision": standing[0] if standing else None}


def _edit(queue: Queue, asked: Request) -> object:
    """Return a correction as it would be stored, so that the reviewer sees it before accepting."""
    facts = [one.instead for one in asked.marks if one.instead]
    return [edited(queue.graph, Triple("", one.relation, ""), *one) for one in facts]


def _checklist(queue: Queue, asked: Request) -> object:
    cards = queue.checklist(_filters(asked) | Filters(limit=_LONGEST_CHECKLIST + 1))
    return {"cards": cards[:_LONGEST_CHECKLIST], "has_more": len(cards) > _LONGEST_CHECKLIST}


def _progress(queue: Queue, _asked: Request) -> object:
    return review_progress(queue.graph)


def _history(queue: Queue, _asked: Request) -> object:
    return history(queue.graph, limit=_LONGEST_HISTORY)


def _take_back(queue: Queue, asked: Request) -> object:
    """Undo the reviewer's own last decision on a key, from whichever sitting it is."""
    standing = [one for one in history(queue.graph, asked.text) if not one.undone_by]
    if not standing or standing[0].reviewer != queue.reviewer:
        raise InputError("The last decision on that candidate is not yours.")
    now = undo(queue.graph, asked.text, reviewer=queue.reviewer)
    queue.narrow(queue.filters)
    return _state(queue, lambda: " ".join(f"{one}." for one in now))


def _filters(asked: Request) -> Filters:
    filters: Filters = msgspec.to_builtins(asked.filters or Narrowing())
    return filters
