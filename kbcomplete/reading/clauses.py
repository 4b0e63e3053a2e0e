"""Find a verb's subjects and objects, also where its own clause leaves them out."""

import enum
from typing import TYPE_CHECKING

from kbcomplete.corpus.words import word_set
from kbcomplete.reading.inflection import base_form, singular
from kbcomplete.reading.phrases import children, objects_of
from kbcomplete.reading.word_classes import AUXILIARY_VERBS, MEASURES, RELATING_NOUNS

if TYPE_CHECKING:
    from spacy.tokens import Token

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
_RELATIVE_PRONOUNS = word_set("that which who")
_ANYONE = word_set("you we one people")
_UNIVERSAL = word_set("all most every many")
_HABITUAL = word_set("usually often typically commonly generally normally always traditionally")
_LINK_WORDS = word_set("before after while when whenever as until because so once if")


class Generality(enum.IntEnum):
    """How plainly a clause speaks of a kind of thing, rather than of one occasion."""

    #: `A dog is barking`, `the dog barked`, or a command.
    PARTICULAR = 0
    #: `The dog barks`.
    DEFINITE = 1
    #: `A dog barks`, which a caption says of one dog and a glossary of all.
    INDEFINITE = 2
    #: `Dogs bark`, `a dog usually barks`.
    GENERIC = 3


def is_verb(token: "Token") -> bool:
    """Say whether a token is the main verb of a clause."""
    return token.pos_ in ("VERB", "AUX") and token.dep_ not in (
        "aux",
        "auxpass",
        "amod",
        "compound",
        "prep",
    )


def is_passive(verb: "Token") -> bool:
    if verb.tag_ not in ("VBN", "VBD"):
        return False
    labels = {child.dep_ for child in verb.children}
    if "auxpass" in labels or "agent" in labels:
        return True
    if labels & {"dobj", "aux", "nsubj"}:
        return False
    return verb.dep_ in ("acl", "advcl") or (verb.dep_ == "conj" and is_passive(verb.head))


def is_indefinite(noun: "Token") -> bool:
    return any(child.lower_ in ("a", "an") for child in noun.lefts)


def subjects(verb: "Token") -> list["Token"]:
    """Return a verb's grammatical subjects, which are what it is done to if it is passive."""
    own = children(verb, *_SUBJECTS)
    if own and not (verb.dep_ == "relcl" and own[0].lower_ in _RELATIVE_PRONOUNS):
        return own
    if verb.dep_ in ("acl", "relcl") and not _is_infinitive(verb):
        return _described(verb.head)
    if verb.dep_ == "pcomp":
        return subjects(verb.head.head) if is_verb(verb.head.head) else []
    if verb.dep_ not in ("conj", "xcomp", "advcl") or not is_verb(verb.head):
        return []
    # In `a knife is used to cut bread`, whoever cuts is not named.
    is_led = verb.dep_ == "conj" or base_form(verb.head.lower_) in AUXILIARY_VERBS
    return subjects(verb.head) if is_led or not is_passive(verb.head) else []


def objects(verb: "Token") -> list["Token"]:
    """Return what a verb is done to."""
    if is_passive(verb):
        return subjects(verb)
    own = children(verb, "dobj")
    # In `peel and chop the onions`, the parser gives the object to the last verb alone.
    joined = [one for one in children(verb, "conj") if one.i == verb.i + 2 and is_verb(one)]
    return own or [noun for one in joined[:1] for noun in children(one, "dobj")]


def modal(verb: "Token") -> str | None:
    """Return `can` or `must` if the verb has one of them, or a phrase that means the same."""
    words = {child.lower_ for child in verb.lefts if child.dep_ == "aux"}
    if words & {"can", "ca"}:
        return "can"
    if "must" in words:
        return "must"
    return modal(verb.head) if verb.dep_ == "conj" and not children(verb, *_SUBJECTS) else None


def link_word(verb: "Token") -> str | None:
    """Return the word that links a subordinate clause to its head, or `inf` for an infinitive."""
    words = [one.lower_ for one in verb.lefts if one.dep_ in ("mark", "advmod")]
    if found := next((word for word in words if word in _LINK_WORDS), None):
        return found
    return "inf" if verb.dep_ == "xcomp" or _is_infinitive(verb) else None


def generality(verb: "Token", is_command: bool) -> Generality:
    """Rate a clause by its tense and its subject."""
    auxiliaries = [one for one in verb.lefts if one.dep_ in ("aux", "auxpass")]
    own_subjects = [
        one for one in children(verb, *_SUBJECTS) if one.lower_ not in _RELATIVE_PRONOUNS
    ]
    # A clause that goes on with a definition is as general as the definition.
    if not own_subjects and verb.dep_ in ("acl", "relcl") and (copula := _copula_of(verb.head)):
        return generality(copula, is_command)
    if not own_subjects and verb.dep_ == "conj" and is_verb(verb.head):
        return generality(verb.head, is_command)
    finite = (auxiliaries or [verb])[0]
    is_present = finite.tag_ in ("VBZ", "VBP") or finite.lower_ in ("can", "ca", "must", "will")
    is_ongoing = verb.tag_ == "VBG" or any(one.lower_ in ("being", "been") for one in auxiliaries)
    named = subjects(verb)
    # `The first step is cracking the eggs` only looks like something going on.
    is_ongoing = is_ongoing and not any(singular(one.lower_) in RELATING_NOUNS for one in named)
    if is_command or is_ongoing or not named or not (is_present or verb.tag_ == "VB"):
        return Generality.PARTICULAR
    subject = named[0]
    marks = {one.lower_ for one in subject.lefts if one.dep_ in ("det", "poss", "nummod")}
    is_bare = marks <= _UNIVERSAL and (subject.pos_ != "PRON" or subject.lower_ in _ANYONE)
    if is_bare or any(one.lower_ in _HABITUAL for one in verb.children):
        return Generality.GENERIC
    return Generality.INDEFINITE if is_indefinite(subject) else Generality.DEFINITE


def _is_infinitive(verb: "Token") -> bool:
    return any(one.lower_ == "to" and one.dep_ == "aux" for one in verb.lefts)


def _described(noun: "Token") -> list["Token"]:
    """Return what a clause on this noun is about: in `an awl is a tool that ...`, the awl."""
    copula = _copula_of(noun)
    return children(copula, *_SUBJECTS) if copula else [noun]


def _copula_of(noun: "Token") -> "Token | None":
    """Return the `is` that equates its subject with this noun, or with a kind of it."""
    above = noun.head.head
    if singular(above.lower_) in MEASURES and noun in objects_of(above, "of"):
        noun = above
    return noun.head if noun.dep_ == "attr" and not children(noun.head, "expl") else None
