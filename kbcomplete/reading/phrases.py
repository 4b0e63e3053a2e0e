"""Find the whole phrases of a parsed sentence: its things, its actions and its qualities."""

import enum
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.corpus.words import FUNCTION_WORDS, word_set
from kbcomplete.reading import inflection
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.parser import Parse
from kbcomplete.reading.word_classes import (
    COMPOUND_HEADS,
    CONTAINERS,
    INCIDENTAL_ADJECTIVES,
    MATERIALS,
    MEASURES,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

_LONGEST_COMPOUND = 3
#: Anything longer is no word, and no part of a concept's name.
LONGEST_WORD = 40
_NEVER_NOUNS = FUNCTION_WORDS - {"can"}
_NOUN_TAGS = ("NN", "NNS", "NNP", "NNPS")
#: These never make a compound, even where the graph has the phrase, as it has `small dog`.
_NEVER_IN_COMPOUNDS = word_set(
    """
    big small large little tiny huge old young new good bad great nice beautiful other same
    different several many few more first last next whole own medium
    """
)
#: A particle that leaves a verb's meaning as it is: `chop up` is `chop`.
_IDLE_PARTICLES = word_set("around along about back together in away through")
_KEEP_THEIR_PARTICLE = word_set("put take pick set hold show go end give add make break lead")


class Kind(enum.IntFlag):
    """What a phrase names. A relation allows some kinds at each of its ends."""

    THING = 1
    ACTION = 2
    QUALITY = 4


class Phrase(NamedTuple):
    """A whole phrase of a sentence."""

    kind: Kind
    #: Its uninflected form, with a verb's particle joined on: `olive oil`, `blow_out candle`.
    name: str
    #: Its words as the sentence has them, in lower case.
    written: tuple[str, ...]
    #: The index of its last noun or of its verb among the sentence's tokens.
    position: int


class Phrases:
    """The phrases of one sentence, by the tokens that head them."""

    def __init__(self, parse: Parse, lexicon: Lexicon) -> None:
        self._tokens, self._lexicon = parse.tokens, lexicon
        self._is_command = parse.is_command
        # Recipes and spoken instructions often list things with no commas between them.
        self._may_list = parse.is_command and all(one.text != "," for one in parse.tokens)
        #: For each token in a run of nouns, the things that the run names.
        self._things: dict[int, list[Phrase]] = {}
        #: The tokens that are only part of a thing's name, as `food` is in `food processor`.
        self.inside_names: set[int] = set()
        for run in self._noun_runs():
            things = self._split(run)
            self._things |= {token.i: things for token in run if token.tag_ in _NOUN_TAGS}

    def all_things(self) -> list[Phrase]:
        return list(dict.fromkeys(one for things in self._things.values() for one in things))

    def things(self, noun: "Token") -> list[Phrase]:
        """Return what a noun itself names: one thing, several in a list, or none."""
        return self._things.get(noun.i, [])

    def meant(self, noun: "Token") -> list[Phrase]:
        """Return the things that a noun stands for: `bread` for `a slice of bread`."""
        word = inflection.singular(noun.lower_)
        is_measure = word in MEASURES or word in CONTAINERS or noun.pos_ == "NUM"
        if is_measure and (measured := objects_of(noun, "of")):
            return [one for token in measured for one in self.meant(token)]
        # The parser reads the list `salt and lemon juice` as it would `salt and pepper shaker`.
        joined = (one for one in noun.lefts if one.dep_ == "nmod" and children(one, "cc"))
        others = [thing for one in joined if self._is_command for thing in self.things(one)]
        return others + self.things(noun)

    def as_action(self, noun: "Token") -> list[Phrase]:
        """Return the action that a noun may also be read as: `cooking`, `boiling water`."""
        if any(child.dep_ in ("det", "poss", "nummod") for child in noun.lefts):
            return []
        found = []
        for thing in self.things(noun):
            first, *others = thing.written
            if inflection.is_gerund(first) and not (
                others and self._lexicon.is_one_name(thing.written)
            ):
                name = " ".join([inflection.base_form(first), *thing.name.split()[1:]])
                found.append(thing._replace(kind=Kind.ACTION, name=name))
        return found

    def verb(self, verb: "Token") -> Phrase:
        """Return a verb with its particle, and without its object."""
        base = inflection.base_form(verb.lower_)
        particles = [child.lower_ for child in verb.rights if child.dep_ == "prt"][:1]
        if particles and base not in _KEEP_THEIR_PARTICLE:
            particles = [] if particles[0] in _IDLE_PARTICLES else particles
        return Phrase(Kind.ACTION, "_".join([base, *particles]), (verb.lower_, *particles), verb.i)

    def actions(self, verb: "Token", objects: Sequence[Phrase]) -> list[Phrase]:
        """Return the verb with each of its objects, or alone if it has none."""
        alone = self.verb(verb)
        return [
            alone._replace(name=f"{alone.name} {one.name}", written=alone.written + one.written)
            for one in objects
        ] or [alone]

    def _noun_runs(self) -> Iterator[list["Token"]]:
        """Yield each run of nouns, with the adjectives and participles among and before them."""
        run: list[Token] = []
        for token in self._tokens:
            if token.text == "-" and not token.whitespace_:
                continue
            is_modifier = token.dep_ in ("amod", "compound", "nmod")
            is_nominal = token.tag_ in _NOUN_TAGS or is_modifier
            is_word = is_plain_word(token) and token.lower_ not in _NEVER_NOUNS
            # Two nouns with roles of their own are two things: `gives the dog water`.
            has_ended = run and run[-1].dep_ not in ("amod", "compound", "nmod")
            if run and (not (is_nominal and is_word) or (has_ended and not self._may_list)):
                yield run
                run = []
            if is_nominal and is_word:
                run.append(token)
        if run:
            yield run

    def _split(self, run: list["Token"]) -> list[Phrase]:
        """Return the things in a run of nouns. There are several only in a list."""
        while run and run[-1].tag_ not in _NOUN_TAGS:
            run = run[:-1]
        nouns = sum(token.tag_ in _NOUN_TAGS for token in run)
        goes_on = bool(run) and self._tokens[run[-1].i + 1 : run[-1].i + 2].text == "and"
        is_long = nouns > 2 or goes_on or any(one.tag_ == "NNS" for one in run[:-1])
        is_list = self._may_list and is_long
        things: list[Phrase] = []
        while run:
            size = self._compound_size(run, is_list)
            compound, run = run[-size:], run[:-size]
            if compound[-1].tag_ not in _NOUN_TAGS:
                continue
            self.inside_names.update(token.i for token in compound[:-1])
            if not any(map(_is_proper_name, compound)) and len(compound[-1]) > 1:
                written = tuple(token.lower_ for token in compound)
                name = " ".join([*written[:-1], inflection.singular(written[-1])])
                things.insert(0, Phrase(Kind.THING, name, written, compound[-1].i))
            if not is_list:
                break
        return things

    def _compound_size(self, run: list["Token"], is_list: bool) -> int:
        """Return how many of a run's last tokens make up one name."""
        words = [token.lower_ for token in run]
        for size in range(min(len(run), _LONGEST_COMPOUND), 1, -1):
            if words[-size] not in _NEVER_IN_COMPOUNDS and self._lexicon.is_one_name(words[-size:]):
                return size
        if len(run) == 1 or words[-2] in MATERIALS or words[-2] in INCIDENTAL_ADJECTIVES:
            return 1
        binds = inflection.singular(words[-1]) in COMPOUND_HEADS
        if is_list and (
            run[-2].tag_ == "NNS" or (self._lexicon.is_listed(words[-2]) and not binds)
        ):
            return 1
        is_noun = run[-2].tag_ in _NOUN_TAGS or run[-2].dep_ == "compound" or run[-2].tag_ == "VBG"
        return 1 + (is_noun and inflection.singular(words[-2]) not in MEASURES)


def is_plain_word(token: "Token") -> bool:
    return token.is_alpha and len(token) <= LONGEST_WORD


def quality(adjective: "Token") -> Phrase:
    return Phrase(Kind.QUALITY, adjective.lower_, (adjective.lower_,), adjective.i)


def coordinated(token: "Token") -> list["Token"]:
    """Return a token with those that `and`, `or` or a comma join to it."""
    is_verb = token.pos_ in ("VERB", "AUX")
    joined = (
        one
        for child in token.rights
        if child.dep_ == "conj" and (child.pos_ in ("VERB", "AUX")) == is_verb
        for one in coordinated(child)
    )
    return [token, *joined]


def children(token: "Token", *labels: str) -> list["Token"]:
    """Return the dependents that have one of these labels, and those coordinated with them."""
    return [one for child in token.children if child.dep_ in labels for one in coordinated(child)]


def objects_of(token: "Token", preposition: str) -> list["Token"]:
    """Return the nouns that follow this preposition after a token."""
    found = (child for child in token.rights if child.lower_ == preposition)
    return [noun for child in found for noun in children(child, "pobj")]


def _is_proper_name(token: "Token") -> bool:
    """Say whether a word has a capital that the start of a sentence does not explain."""
    return token.tag_ in ("NNP", "NNPS") and token.i > 0 and not token.is_lower
