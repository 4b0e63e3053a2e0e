"""Load the wordings of the relations, and find the facts that they give for a frame."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kbcomplete.reading.clauses import Generality
from kbcomplete.reading.frames import IDIOM_WORDS, Frame
from kbcomplete.reading.phrases import LONGEST_WORD, Kind, Phrase
from kbcomplete.reading.word_classes import (
    CONTAINERS,
    EMPTY_VERBS,
    HANDLING_VERBS,
    INCIDENTAL_ADJECTIVES,
    LIGHT_VERBS,
    PEOPLE,
    SCENERY,
)

_LEAST_GENERALITY = {
    "any": Generality.PARTICULAR,
    "present": Generality.DEFINITE,
    "general": Generality.INDEFINITE,
    "denied": Generality.INDEFINITE,
}
_THING, _ACTION, _QUALITY = Kind.THING, Kind.ACTION, Kind.QUALITY
#: A noun can name an event too, as `wedding` does.
_EVENT, _ANY = _THING | _ACTION, _THING | _ACTION | _QUALITY
#: The kinds of phrase that a relation allows as its head and as its tail.
_ENDS = {
    **dict.fromkeys(
        ["IsA", "InstanceOf", "PartOf", "HasA", "MadeOf", "AtLocation", "LocatedNear", "SymbolOf"],
        (_THING, _THING),
    ),
    **dict.fromkeys(
        ["UsedFor", "NotUsedFor", "Desires", "NotDesires", "CreatedBy"], (_THING, _EVENT)
    ),
    **dict.fromkeys(["CapableOf", "NotCapableOf", "ReceivesAction"], (_THING, _ACTION)),
    **dict.fromkeys(["HasProperty", "NotHasProperty"], (_EVENT, _QUALITY)),
    **dict.fromkeys(
        ["HasSubevent", "HasFirstSubevent", "HasLastSubevent", "HasPrerequisite", "ObstructedBy"],
        (_EVENT, _EVENT),
    ),
    **dict.fromkeys(["MannerOf", "Entails"], (_ACTION, _ACTION)),
}


class Wording(NamedTuple):
    """One line of wordings.txt."""

    relation: str
    scope: str
    predicates: tuple[str, ...]
    head_roles: tuple[str, ...]
    tail_roles: tuple[str, ...]
    example: str

    @property
    def name(self) -> str:
        """What the fitted weights call it."""
        return " ".join([self.relation, self.predicates[0], self.head_roles[0], self.tail_roles[0]])


@functools.cache
def wordings() -> list[Wording]:
    lines = Path(__file__).with_name("wordings.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(" | ") for line in lines if line and not line.startswith("#"))
    return [
        Wording(
            relation,
            scope,
            tuple(words.split()),
            tuple(heads.split()),
            tuple(tails.split()),
            example,
        )
        for relation, scope, words, heads, tails, example in rows
    ]


def kinds_of_ends(relation: str) -> tuple[Kind, Kind]:
    """Return the kinds of phrase that can be this relation's head, and those for its tail."""
    return _ENDS.get(relation, (_ANY, _ANY))


def facts_in(frame: Frame) -> Iterator[tuple[Wording, Phrase, Phrase]]:
    """Yield each wording that fits a frame, with the head and the tail that it finds there."""
    for wording in _wordings_for(frame.predicate):
        if frame.is_denied != (wording.scope == "denied"):
            continue
        if frame.generality < _LEAST_GENERALITY[wording.scope]:
            continue
        head_kinds, tail_kinds = kinds_of_ends(wording.relation)
        is_general = speaks_in_general(frame, wording)
        heads = _in_roles(frame, wording.head_roles, head_kinds, is_general)
        for tail in _in_roles(frame, wording.tail_roles, tail_kinds, is_general) if heads else ():
            yield from ((wording, head, tail) for head in heads if _suit(wording, head, tail))


def says_something(phrase: Phrase, is_general: bool = False) -> bool:
    """Say whether a phrase can be one end of a fact.

    A general statement may be about a camera or a colour. A caption that has them is about its own
    recording, or about one object.
    """
    first, last = phrase.name.partition(" ")[0], phrase.name.rpartition(" ")[2]
    if phrase.kind is _ACTION:
        verb = first.partition("_")[0]
        if not (verb.isalpha() and len(verb) <= LONGEST_WORD):
            return False
        if phrase.name == first:
            is_vague = first in LIGHT_VERBS or verb in EMPTY_VERBS
            return not is_vague or (is_general and verb in _ABILITIES)
        return verb != "be" and (is_general or verb not in EMPTY_VERBS or verb in _GOALS)
    if phrase.kind is _QUALITY:
        return is_general or phrase.name not in INCIDENTAL_ADJECTIVES
    return last not in PEOPLE and (is_general or last not in SCENERY)


#: These verbs are empty as a sentence's predicate, but say something as the aim of an action.
_GOALS = ("prevent", "avoid", "start")
#: These are too vague in a caption, but not in `bats can see`.
_ABILITIES = ("see", "talk", "speak", "think", "walk", "stand", "sit", "move", "work", "lift")


def _suit(wording: Wording, head: Phrase, tail: Phrase) -> bool:
    """Rule out the readings that a sentence often seems to have, and that are never meant."""
    is_handling = tail.name.partition(" ")[0] in HANDLING_VERBS and wording.predicates == ("*",)
    holds_for_now = wording.relation == "HasA" and head.name.rpartition(" ")[2] in CONTAINERS
    is_incidental = (is_handling and tail.kind is _ACTION) or holds_for_now
    # `A piston is part of an engine` has the form of `kneading is part of baking`.
    is_no_event = wording.relation == "HasSubevent" and wording.predicates[0] == "be_part"
    if (is_no_event and head.kind is not _ACTION) or (is_incidental and wording.scope == "any"):
        return False
    return head.position != tail.position


def speaks_in_general(frame: Frame, wording: Wording) -> bool:
    """Say whether a frame is about a kind of thing, as far as its form and its wording show."""
    if wording.predicates == ("*",):
        return frame.generality == Generality.GENERIC
    is_defining = wording.scope != "any" and wording.relation != "HasProperty"
    return is_defining or frame.generality >= Generality.INDEFINITE


def _in_roles(frame: Frame, roles: tuple[str, ...], kinds: Kind, is_general: bool) -> list[Phrase]:
    """Return the usable phrases in these roles."""
    found = (phrase for role in roles for phrase in frame.roles.get(role, ()))
    usable = (one for one in found if one.kind & kinds and says_something(one, is_general))
    # Where a phrase can be read as a thing or as an action, the action comes last and wins.
    return list({(one.position, one.written): one for one in usable}.values())


@functools.lru_cache(maxsize=1 << 16)
def _wordings_for(predicate: str) -> list[Wording]:
    by_predicate = _by_predicate()
    if predicate.startswith("noun_"):
        return by_predicate["noun_*"]
    verb = predicate.partition("_")[0]
    is_special = predicate in ("can", "must") or predicate.partition("_")[2] in IDIOM_WORDS
    says_more = not is_special and (verb not in EMPTY_VERBS or verb in _GOALS)
    return by_predicate.get(predicate, []) + (by_predicate["*"] if says_more else [])


@functools.cache
def _by_predicate() -> dict[str, list[Wording]]:
    found = defaultdict(list)
    for wording in wordings():
        for predicate in wording.predicates:
            found[predicate].append(wording)
    return dict(found)
