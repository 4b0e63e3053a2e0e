"""Find the phrases that a predicate's arguments stand for, through measures and pronouns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kbcomplete.corpus.words import word_set
from kbcomplete.reading import clauses
from kbcomplete.reading.clauses import is_verb
from kbcomplete.reading.inflection import base_form, singular
from kbcomplete.reading.mood import Mood
from kbcomplete.reading.phrases import (
    Kind,
    Phrase,
    Phrases,
    children,
    coordinated,
    is_plain_word,
    objects_of,
    quality,
)
from kbcomplete.reading.word_classes import AUXILIARY_VERBS, PEOPLE, SCENERY, SIDES

if TYPE_CHECKING:
    from spacy.tokens import Token

#: A predicate's arguments, by the names of their roles.
Roles = defaultdict[str, list[Phrase]]

#: A preposition that the sentence writes as two words.
_TWO_WORDS = {("out", "of"): "out_of", ("next", "to"): "near", ("close", "to"): "near"}
_PRONOUNS = word_set("it them they")
#: In these actions, a word that is otherwise vague says what is done.
_SET_PHRASES = {("take", "picture"), ("take", "photo"), ("tell", "time"), ("record", "video")}


class Arguments:
    """Resolves the arguments of one sentence.

    `topic` is what a pronoun that opens it stands for. Those phrases get the position -1.
    """

    def __init__(self, phrases: Phrases, mood: Mood, topic: Sequence[Phrase]) -> None:
        self._phrases, self._mood = phrases, mood
        self._topic = [one._replace(position=-1) for one in topic]

    def adjectives(self, noun: "Token") -> list[Phrase]:
        found = (one for one in children(noun, "amod") if one.tag_ == "JJ" and is_plain_word(one))
        return [quality(one) for one in found if one.i not in self._phrases.inside_names]

    def attached(self, head: "Token") -> Roles:
        """Return the phrases that prepositions and subordinate clauses attach to a word."""
        roles = Roles(list)
        for child in head.children:
            if child.dep_ in ("prep", "agent", "dative") or child.lower_ in ("next", "close"):
                for preposition in coordinated(child):
                    add_roles(roles, self._prepositional(preposition))
            elif child.dep_ in ("advcl", "xcomp", "relcl", "acl") and is_verb(child):
                if base_form(child.lower_) == "use" and child.tag_ == "VBG":
                    roles["using"] += self.meant(children(child, "dobj"))
                elif role := clauses.link_word(child):
                    roles[role] += self.meant(coordinated(child))
        return roles

    def _prepositional(self, preposition: "Token") -> Roles:
        word, roles = preposition.lower_, Roles(list)
        for inner in children(preposition, "prep"):
            if role := _TWO_WORDS.get((word, inner.lower_)):
                roles[role] += self.meant(children(inner, "pobj"))
        if word == "as" and any(child.lower_ == "such" for child in preposition.lefts):
            word = "such_as"
        for noun in children(preposition, "pobj", "pcomp"):
            whole = objects_of(noun, "of") if singular(noun.lower_) in SIDES else []
            if noun.lower_ == "order":
                add_roles(roles, self.attached(noun))
            else:
                role = "near" if whole and noun.lower_ == "front" else word
                roles[role] += self.meant(whole or [noun])
        return roles

    def meant(self, tokens: Iterable["Token"]) -> list[Phrase]:
        """Return the phrases that some arguments stand for."""
        found: list[Phrase] = []
        for token in tokens:
            if token.i in self._mood.excluded or token.i in self._mood.negated:
                continue
            if is_verb(token):
                leads_on = self._phrases.verb(token).name in AUXILIARY_VERBS
                led_to = children(token, "xcomp") if leads_on else []
                found += self.meant(led_to) or self.actions(token)
            elif token.lower_ in _PRONOUNS:
                found += self._referent(token)
            elif token.pos_ == "ADJ":
                found += [quality(token)] if is_plain_word(token) else []
            else:
                found += self._phrases.meant(token) + self._phrases.as_action(token)
        return list(dict.fromkeys(found))

    def _referent(self, pronoun: "Token") -> list[Phrase]:
        """Resolve `it` or `them` to the object of the verb before, or to the topic."""
        verb = pronoun.head
        if pronoun.dep_ != "dobj":
            return self._topic if pronoun.i == 0 else []
        earlier = (one for one in reversed(pronoun.doc[: verb.i]) if one.dep_ == "dobj")
        nouns = coordinated(nearest) if (nearest := next(earlier, None)) else []
        return [one for noun in nouns if noun.i < verb.i for one in self._phrases.meant(noun)]

    def actions(self, verb: "Token") -> list[Phrase]:
        """Return a verb with each of its objects. One with a vague object stands alone."""
        objects = self.meant(one for one in clauses.objects(verb) if not is_verb(one))
        telling = [
            one
            for one in objects
            if one.kind is Kind.THING and one.name.rpartition(" ")[2] not in PEOPLE
            if one.name not in SCENERY or (base_form(verb.lower_), one.name) in _SET_PHRASES
        ]
        return self._phrases.actions(verb, telling)


def add_roles(roles: Roles, more: Roles, only: Iterable[str] | None = None) -> None:
    for role in more.keys() if only is None else more.keys() & only:
        roles[role] += more[role]
