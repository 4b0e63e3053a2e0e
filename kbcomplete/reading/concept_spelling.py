"""Spell the ends of a stated fact as ConceptNet would, and reuse its concept where it has one."""

from collections import Counter
from collections.abc import Collection

from kbcomplete.facts import Triple, concept_uri
from kbcomplete.graph.concepts import ids_by_uri, proposed_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.reading.inflection import gerund, participle, plural
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.shard_reading import End, Link
from kbcomplete.relations import RelationSet

#: ConceptNet writes an action at these ends as a gerund: `knife UsedFor cutting bread`.
_GERUND_HEADS = ("Causes", "CausesDesire", "HasProperty", "NotHasProperty", "DefinedAs")
_GERUND_TAILS = ("UsedFor", "NotUsedFor", "Causes", "CreatedBy", "DefinedAs")
#: A noun that a corpus names this often, and nearly always in the plural, is spelled so.
_FEWEST_USES, _PLURAL_SHARE = 5, 0.9


def spelled(
    links: Collection[Link],
    numbers: Counter[tuple[str, bool]],
    graph: Graph,
    relations: RelationSet,
) -> tuple[dict[Link, Triple], set[str]]:
    """Return each link as a triple of concepts' names, and those names that have a fact.

    `numbers` counts the corpus's things by name, and by whether they are in the plural.
    """
    ends = {end for link in links for end in _ends_with_forms(link)}
    choices = {(end, form): _spellings(end, form, numbers) for end, form in ends}
    names = sorted({name for options in choices.values() for name in options})
    ids = ids_by_uri(graph, list(map(concept_uri, names)))
    existing = {name for name in names if concept_uri(name) in ids} - proposed_concepts(graph)
    chosen = {
        end: next((name for name in options if name in existing), options[0])
        for end, options in choices.items()
    }
    triples = {}
    for link in links:
        head, tail = (chosen[end] for end in _ends_with_forms(link))
        triples[link] = Triple(head, link.relation, tail).canonical(relations)
    return triples, existing


def _ends_with_forms(link: Link) -> list[tuple[End, str]]:
    """Return the head and the tail, each with the form that a verb takes there."""
    head = "gerund" if link.relation in _GERUND_HEADS else "base"
    tail = "gerund" if link.relation in _GERUND_TAILS else "base"
    return [
        (link.head, head),
        (link.tail, "passive" if link.relation == "ReceivesAction" else tail),
    ]


def _spellings(end: End, form: str, numbers: Counter[tuple[str, bool]]) -> list[str]:
    """Return the ways to spell an end, the best first."""
    if end.kind is Kind.QUALITY:
        return [end.name]
    if end.kind is Kind.THING:
        usual = _numbers(end.name, numbers)
        # Of a single word, ConceptNet's singular has the facts.
        return usual if " " in end.name else [end.name, *usual]
    whole_verb, _, thing = end.name.partition(" ")
    verb, *particle = whole_verb.split("_")
    verbs = {"base": [verb, gerund(verb)], "gerund": [gerund(verb), verb]}.get(form)
    # A bare verb in the other form is another part of speech, not another spelling.
    verbs = (verbs or [participle(verb)])[: 2 if thing else 1]
    objects = _numbers(thing, numbers) if thing else [""]
    return [" ".join([one, *particle, other]).strip() for one in verbs for other in objects]


def _numbers(thing: str, numbers: Counter[tuple[str, bool]]) -> list[str]:
    """Return a thing in the singular and in the plural, the usual one first."""
    *modifiers, noun = thing.split()
    both = [thing, " ".join([*modifiers, plural(noun)])]
    uses = numbers[thing, True] + numbers[thing, False]
    is_plural = uses >= _FEWEST_USES and numbers[thing, True] >= _PLURAL_SHARE * uses
    return both[::-1] if is_plural else both
