"""Render a candidate for the terminal. Text from a corpus or a graph is never read as markup."""

from itertools import zip_longest

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from kbcomplete.corpus.sentences import token_spans, tokenise
from kbcomplete.facts import Candidate, Triple
from kbcomplete.graph.concepts import facts_beside
from kbcomplete.graph.connection import Graph
from kbcomplete.reading.linking import Linker
from kbcomplete.relations import RelationSet
from kbcomplete.util.plain_text import printable

HEAD_STYLE, TAIL_STYLE = "bold underline cyan", "bold underline yellow"


def card(
    graph: Graph, relations: RelationSet, candidate: Candidate, fact: Triple, note: str | None
) -> RenderableType:
    """Render a candidate with its evidence and the related facts of the graph.

    `fact` is the candidate's own triple, or the reviewer's correction of it.
    """
    details = [
        fact.relation,
        candidate.basis,
        f"confidence {candidate.confidence:.2f}",
        f"{candidate.support:,} document{'s' * (candidate.support != 1)}",
        *(f"new concept: {name}" for name in candidate.proposed),
        candidate.key,
    ]
    lines: list[RenderableType] = [
        Text.assemble(
            (printable(fact.head), HEAD_STYLE),
            (f" {relations.named(fact.relation).wording} ", "bold"),
            (printable(fact.tail), TAIL_STYLE),
        ),
        Text(printable(" · ".join(details)), "dim"),
    ]
    if fact.key != candidate.key:
        lines.append(
            Text(printable(f"In place of: {_sentence(candidate.triple, relations)}"), "italic")
        )
    if note:
        lines.append(Text(printable(f"Note: {note}"), "italic"))
    beside = [one for one in facts_beside(graph, fact) if one.relation in relations.numbers]
    known = [*(_sentence(one, relations) for one in beside), *candidate.paths]
    evidence = [
        marked(text, fact).append(printable(f"  ({source})") if source else "", "dim")
        for text, source in zip_longest(candidate.evidence, candidate.sources)
    ]
    for title, texts in (
        ("Evidence", evidence),
        ("The graph says", [marked(text, fact) for text in known or ["Nothing."]]),
    ):
        lines.append(Text(f"\n{title}", "bold"))
        lines += [Padding(text, (0, 0, 0, 2)) for text in texts]
    return Group(*lines)


def marked(sentence: str, fact: Triple) -> Text:
    """Highlight the fact's head and tail in a sentence, in any word form that linking finds."""
    text = Text(printable(sentence))
    linker = Linker()
    linker.add({fact.head: 0, fact.tail: 1})
    spans = token_spans(sentence)
    for end, start, length in linker.link([tokenise(sentence)])[0]:
        edges = (spans[start][0], spans[start + length - 1][1])
        text.stylize(
            (HEAD_STYLE, TAIL_STYLE)[end], *(len(printable(sentence[:at])) for at in edges)
        )
    return text


def _sentence(fact: Triple, relations: RelationSet) -> str:
    return f"{fact.head} {relations.named(fact.relation).wording} {fact.tail}"
