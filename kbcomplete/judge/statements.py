"""Writes a triple as the short English statement that a language model reads.

Statements have no articles, as ConceptNet's phrases have none and a wrong one changes the sense.
The worked examples in the prompt are written in the same way, so the model expects that.
"""

from typing import NamedTuple

import simplemma

from kbcomplete.corpus.words import lemma
from kbcomplete.facts import Triple
from kbcomplete.relations import RELATIONS, RelationSet, spelled_out

#: Every statement follows this text. Changing it, or any wording below, means fitting the probe
#: again with `scripts/fit_judge.py`.
PROMPT = """Common sense quiz. Is each statement generally true? Ignore the grammar.

- kettle is used to boil water: true
- goat has feathers: false
- oak is a kind of acorn: false
- miss the bus leads to be late: true
- pillow is usually found in bedroom: true
- idea is wooden: false
- cat is usually found in gym: false
- you can peel potato: true
- wash hair first requires dry hair: false
- committee can vote: true
- rope is made of knot: false
- glacier is slow: true
-"""

#: These replace a relation's own wording where that would mislead a language model.
_WORDINGS = {
    "AtLocation": "is usually found in",
    "LocatedNear": "is usually found near",
    "Causes": "leads to",
    "CausesDesire": "makes you want",
    "HasPrerequisite": "first requires",
    "MotivatedByGoal": "is motivated by",
}
#: These are used instead if the tail begins with a bare verb.
_BEFORE_VERBS = {
    "UsedFor": "is used to",
    "CausesDesire": "makes you want to",
    "MotivatedByGoal": "is done in order to",
}
_PLURALS = {"is": "are", "has": "have", "wants": "want", "does": "do"}
_MOST_WORDS = 12


class Claim(NamedTuple):
    """A triple as the judge is asked about it."""

    #: The text that follows PROMPT, up to the place where `true` or `false` would stand.
    text: str
    #: -1 if the triple denies what the text says, and otherwise 1.
    sign: int


def claim(triple: Triple, relations: RelationSet = RELATIONS) -> Claim:
    """Return the claim that a triple makes. Both orders of a symmetric triple make the same one.

    Small language models overlook a `not`, so `NotCapableOf` is asked as `CapableOf`.
    """
    affirmed = triple.relation.removeprefix("Not")
    is_denial = affirmed != triple.relation and affirmed in relations.numbers
    asked = triple._replace(relation=affirmed) if is_denial else triple.canonical(relations)
    return Claim(f" {statement(asked, relations)}:", -1 if is_denial else 1)


def statement(triple: Triple, relations: RelationSet = RELATIONS) -> str:
    """Return the triple as one line without a full stop: `whisks are used to beat eggs`."""
    head, tail = (end.split()[:_MOST_WORDS] for end in triple[::2])
    relation, wording = triple.relation, _wording(triple.relation, relations)
    if tail and _is_bare_verb(tail[0]):
        if relation == "ReceivesAction":
            return " ".join(["you can", *tail, *head])
        wording = _BEFORE_VERBS.get(relation, wording)
    if tail and relation == "CapableOf":
        tail[0] = lemma(tail[0])
    verb, *rest = wording.split()
    if len(head) == 1 and head[0].endswith("s") and lemma(head[0]) != head[0]:
        verb = _PLURALS.get(verb, verb)
    return " ".join([*head, verb, *rest, *tail])


def _wording(relation: str, relations: RelationSet) -> str:
    """Return a relation's words. One that the graph lacks is spelled out: `stored in`."""
    if relation in relations.numbers:
        return _WORDINGS.get(relation) or relations.named(relation).wording
    return " ".join(spelled_out(relation).split()[:_MOST_WORDS]) or relation


def _is_bare_verb(word: str) -> bool:
    """Say whether the dictionary has an -ing form of this word, as it has for every verb."""
    forms = (f"{word}ing", f"{word[:-1]}ing", f"{word}{word[-1]}ing")
    return lemma(word) == word and any(
        simplemma.is_known(form, "en") and lemma(form) in (word, form) for form in forms
    )
