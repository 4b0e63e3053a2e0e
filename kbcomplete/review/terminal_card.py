"""Render a card for the terminal. Text from a corpus or a graph is never read as markup."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from kbcomplete.facts import Triple
from kbcomplete.relations import RelationSet
from kbcomplete.review.card import Card, Span, marked, sentence
from kbcomplete.util.plain_text import printable

_STYLES = {"head": "bold underline cyan", "tail": "bold underline yellow", None: ""}


def rendered(card: Card, relations: RelationSet, fact: Triple, note: str | None) -> RenderableType:
    """Render a card. `fact` is the candidate's own triple, or the reviewer's correction of it."""
    lines: list[RenderableType] = [
        Text.assemble(
            (printable(fact.head), _STYLES["head"]),
            (f" {relations.named(fact.relation).wording} ", "bold"),
            (printable(fact.tail), _STYLES["tail"]),
        ),
        Text(printable(" · ".join([*card.details, card.key])), "dim"),
    ]
    if fact.key != card.key:
        lines.append(Text(printable(f"In place of: {sentence(card.fact, relations)}"), "italic"))
    if note:
        lines.append(Text(printable(f"Note: {note}"), "italic"))
    evidence = [
        _text(spans).append(printable(f"  ({source})") if source else "", "dim")
        for spans, source in card.evidence
    ]
    paths = ("; ".join(sentence(one, relations) for one in path) for path in card.paths)
    known = [*card.known, *(marked(path, card.fact) for path in paths)] or [[Span("Nothing.")]]
    for title, texts in (("Evidence", evidence), ("The graph says", list(map(_text, known)))):
        lines.append(Text(f"\n{title}", "bold"))
        lines += [Padding(text, (0, 0, 0, 2)) for text in texts]
    return Group(*lines)


def _text(spans: list[Span]) -> Text:
    return Text.assemble(*((printable(text), _STYLES[end]) for text, end in spans))
