"""Show the pending candidates one at a time in the terminal, and decide on them by key press."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Unpack

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from kbcomplete.errors import ConflictError, InputError, KbcError
from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import Filters
from kbcomplete.graph.connection import Graph
from kbcomplete.review.card import Card
from kbcomplete.review.decisions import edited
from kbcomplete.review.queue import Mark, Queue
from kbcomplete.review.terminal_card import rendered
from kbcomplete.util.plain_text import printable

_MOST_OFFERED = 12
_KEYS = [
    *(("a", "ccept"), ("r", "eject"), ("t", "rue but redundant"), ("s", "kip"), ("u", "ndo")),
    *(("y", " redo"), ("h", "ead"), ("c", "hange relation"), ("l", " tail"), ("d", "irection")),
    *(("n", "ote"), ("q", "uit")),
]
_ACTIONS = {"a": "accepted", "r": "rejected", "t": "redundant", "s": "skipped", "space": "skipped"}
_ASKED_FOR = {"h": "head", "c": "relation", "l": "tail", "n": "note"}


def review_in_terminal(
    graph: Graph, *, reviewer: str | None = None, **filters: Unpack[Filters]
) -> dict[str, int]:
    """Review the pending candidates in the terminal, and return a count for each action taken."""
    if not has_terminal():
        raise InputError(
            "A review needs a terminal, or --web. Scripts have `kbc accept` and `kbc reject`."
        )
    return show_in_terminal(Queue(graph, reviewer, filters))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def show_in_terminal(queue: Queue) -> dict[str, int]:
    if queue.upcoming():
        queue.graph.announce("Decisions go to")
        _Screen(queue).run(mouse=False)
    return dict(queue.tally)


class _Screen(App[None]):
    """The review's screen, which shows the current candidate and handles the keyboard.

    All keys go through `on_key`, so keys typed ahead act in order, each in the mode that the one
    before it left.
    """

    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    CSS = "Static { padding: 0 2; } #card { padding: 1 2; } #tally { text-style: dim; }"

    def __init__(self, queue: Queue) -> None:
        super().__init__(ansi_color=True)
        self._queue = queue
        #: What the reviewer is typing: a value of _ASKED_FOR, or None while keys are commands.
        self._asking: str | None = None
        self._typed = ""
        self._has_quit = False
        self._card: Card | None
        #: The fact and the note as the reviewer has edited them.
        self._fact: Triple | None
        self._note: str | None
        self._start_afresh()

    def compose(self) -> ComposeResult:
        yield Static(id="tally")
        yield VerticalScroll(Static(id="card"), can_focus=False)
        yield Static(id="message")
        yield Static(Text("  ").join(Text.assemble((key, "reverse"), rest) for key, rest in _KEYS))

    def on_mount(self) -> None:
        self._show()

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        if event.key in ("ctrl+c", "ctrl+d") or (event.key == "q" and not self._asking):
            self._has_quit = True
            self.exit()
        elif event.key in ("up", "down"):
            self.query_one(VerticalScroll).scroll_relative(y=3 if event.key == "down" else -3)
        elif not self._has_quit:
            with self._showing_errors():
                self._type(event) if self._asking else self._act(event.key.lower())
            self._show()

    def on_paste(self, event: events.Paste) -> None:
        if self._asking:
            self._typed += event.text
            self._show()

    def _act(self, key: str) -> None:
        """Carry out the command that `key` stands for."""
        queue, fact = self._queue, self._fact
        if key in ("u", "y"):
            self._start_afresh(queue.undo() if key == "u" else queue.redo())
        elif not (fact and self._card):
            if key == "escape":
                self._start_afresh()
        elif key in _ACTIONS:
            self._start_afresh(
                queue.decide([Mark(self._card.key, _ACTIONS[key], self._note, fact)])
            )
        elif key == "d":
            self._fact = Triple(fact.tail, fact.relation, fact.head)
        elif key in _ASKED_FOR:
            self._asking = _ASKED_FOR[key]
            so_far = {"head": fact.head, "tail": fact.tail, "note": self._note}
            self._typed = so_far.get(self._asking) or ""
        elif key == "escape":
            self._fact, self._note = self._card.fact, None

    def _type(self, event: events.Key) -> None:
        """Handle a key while the reviewer types a part of the fact, or a note."""
        if event.key == "backspace":
            self._typed = self._typed[:-1]
        elif event.is_printable:
            self._typed += event.character or ""
        elif event.key == "escape":
            self._asking = None
        elif event.key == "enter" and self._asking == "note":
            self._asking, self._note = None, self._typed.strip() or None
        elif event.key == "enter" and self._fact and self._asking in ("head", "tail"):
            ends = {self._asking: self._typed}
            self._fact = edited(
                self._queue.graph, self._fact, ends.get("head"), None, ends.get("tail")
            )
            self._asking = None
        elif event.key == "enter" and self._fact and (offered := self._offered()):
            self._asking, self._fact = None, self._fact._replace(relation=offered[0])

    def _start_afresh(self, message: str = "") -> None:
        """Set the message, and move to the queue's next candidate with no edits."""
        self._message = Text(printable(message))
        self._card, self._fact, self._note = None, None, None
        for card in self._queue.upcoming():
            self._card, self._fact = card, card.fact

    @contextmanager
    def _showing_errors(self) -> Iterator[None]:
        """Show a `KbcError` in the message line instead of ending the review."""
        try:
            yield
        except KbcError as error:
            if isinstance(error, ConflictError):
                with suppress(KbcError):
                    self._start_afresh()
            self._asking, self._message = None, Text(printable(str(error)), "bold red")

    def _show(self) -> None:
        queue = self._queue
        done = "".join(f" · {count:,} {action}" for action, count in sorted(queue.tally.items()))
        self.query_one("#tally", Static).update(f"{queue.left} to go{done}")
        body = self.query_one("#card", Static)
        if self._card and self._fact:
            body.update(rendered(self._card, queue.relations, self._fact, self._note))
        else:
            body.update("That was the last one." if queue.left == "0" else "Escape tries again.")
        self.query_one("#message", Static).update(self._prompt() if self._asking else self._message)

    def _prompt(self) -> Text:
        prompt = Text(printable(f"Type a {self._asking}, then Enter: {self._typed}_"))
        if self._asking == "relation":
            first, *others = self._offered()[:_MOST_OFFERED] or ["none fits"]
            prompt += Text.assemble("\n", (first, "reverse"), ("  " + "  ".join(others), "dim"))
        return prompt

    def _offered(self) -> list[str]:
        """List the relations whose names contain the typed text, best match first."""
        part = self._typed.lower().replace(" ", "")
        names = [name for name in self._queue.relations.numbers if part in name.lower()]
        return sorted(
            names, key=lambda name: (name.lower() != part, not name.lower().startswith(part))
        )
