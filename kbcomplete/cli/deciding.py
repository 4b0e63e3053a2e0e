"""Provide the options and the output that the commands which decide on candidates share."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import click

import kbcomplete
from kbcomplete.cli.options import filter_options, overrule_option, reviewer_option, with_graph
from kbcomplete.cli.printing import note, same_graph
from kbcomplete.util.plain_text import printable

_MOST_LISTED = 10


def decision_command(name: str, description: str) -> click.Command:
    """Build `kbc accept` or `kbc reject`, which calls the library's function of that `name`."""

    @click.command(name, help=description)
    @click.argument("keys", nargs=-1, metavar="[KEY]...")
    @filter_options()
    @click.option("--note", metavar="TEXT", help="Kept with each decision.")
    @reviewer_option
    @overrule_option
    @with_graph
    def command(graph: "kbcomplete.Graph", keys: tuple[str, ...], **options: Any) -> None:
        decide(getattr(kbcomplete, name), graph, keys or None, **options)

    return command


def editing_command(name: str, description: str) -> click.Command:
    """Build `kbc add` or `kbc remove`, which calls the library's function of that `name`."""

    @click.command(name, help=description)
    @click.argument("fact", nargs=3, metavar="HEAD RELATION TAIL")
    @click.option("--note", metavar="TEXT", help="Kept with the decision.")
    @reviewer_option
    @with_graph
    def command(graph: "kbcomplete.Graph", fact: tuple[str, ...], **options: Any) -> None:
        outcome = getattr(kbcomplete, name)(graph, *fact, **options)
        (one,), done = outcome.changed or outcome.unchanged, "added" if name == "add" else "removed"
        when = f"is {done}" if outcome.changed else f"was {done} already"
        click.echo(printable(f"{one.key} ({one.head} {one.relation} {one.tail}) {when}."))

    return command


def decide(call: Callable[..., "kbcomplete.Outcome"], *arguments: Any, **options: Any) -> None:
    """Make a batch of decisions by `call`, and say what became of them."""
    try:
        outcome = call(*arguments, **options)
    except KeyboardInterrupt as error:
        if not hasattr(error, "__notes__"):  # a batch that has begun adds a note of its own
            error.add_note("Nothing was decided, so there is nothing to undo.")
        raise
    show_standings(outcome.changed)
    if len(outcome.unchanged) == 1:
        note(f"{outcome.unchanged[0]} already.")
    elif outcome.unchanged:
        note(f"{len(outcome.unchanged):,} had that status already.")
    elif not outcome.changed:
        note("There was nothing to decide.")
    if len(outcome.changed) > 1:
        note(f"`{same_graph('undo')} --batch {outcome.batch}` takes them all back.")


def show_standings(standings: Sequence["kbcomplete.Standing"]) -> None:
    """Print each candidate's status, or only a count for each status if there are many."""
    if len(standings) <= _MOST_LISTED:
        lines = [f"{one}." for one in standings]
    else:
        counts = Counter(one.status for one in standings)
        lines = [f"{count:,} candidates are {status}." for status, count in counts.items()]
    for line in lines:
        click.echo(printable(line))
