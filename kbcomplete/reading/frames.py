"""Reduce a parsed sentence to frames: each is a predicate, with the phrases in its roles.

A frame is the same however its clause is built. `Tofu is made from soybeans`, `they make tofu from
soybeans` and `tofu, which is made from soybeans` all give `make`, with `obj` tofu and `from`
soybean. `wordings.txt` lists the predicates and roles.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.corpus.words import word_set
from kbcomplete.reading import clauses
from kbcomplete.reading.arguments import Arguments, Roles, add_roles
from kbcomplete.reading.clauses import Generality, is_verb
from kbcomplete.reading.inflection import base_form, is_verb_form, singular
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.mood import Mood
from kbcomplete.reading.parser import Parse
from kbcomplete.reading.phrases import (
    Kind,
    Phrase,
    Phrases,
    children,
    coordinated,
    objects_of,
    quality,
)
from kbcomplete.reading.word_classes import (
    CONTAINERS,
    MATERIALS,
    MEASURES,
    RELATING_NOUNS,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

#: The parser often hangs these on a verb's object when they belong to the verb.
_DRIFTING = word_set("with in into on onto to from at over inside for")
#: These join a verb to make one predicate: `have_ability`, `make_want`.
IDIOM_WORDS = word_set("part ability power rise urge desire craving aversion want happen")
_CAUSATIVES = word_set("make cause leave help let allow enable tempt prompt inspire")
#: In `a game of croquet`, what follows `of` is one of these.
_GAMES = word_set("game sport dance art hobby")
_WANTING = word_set("want feel long crave eager")
_FIRST, _LAST = word_set("first initial opening"), word_set("last final closing")


class Frame(NamedTuple):
    """One predicate of a sentence, with its arguments."""

    #: A verb (`make`, `give_off`), `be` with a word (`be_part`), or a noun (`noun_handle`).
    predicate: str
    roles: Roles
    generality: Generality
    #: Whether the sentence says that it is not so.
    is_denied: bool
    #: Whether it is the sentence's main clause.
    is_main: bool


class ReadSentence:
    """One sentence with its phrases, its mood and its frames.

    `topic` is what a pronoun that is the subject stands for: the previous sentence's subject.
    """

    def __init__(self, parse: Parse, lexicon: Lexicon, topic: Sequence[Phrase] = ()) -> None:
        self._parse, self.phrases, self.mood = parse, Phrases(parse, lexicon), Mood(parse.tokens)
        self._arguments = Arguments(self.phrases, self.mood, topic)
        self.length = len(parse.tokens)
        self.frames = [frame for token in parse.tokens for frame in self._frames(token)]

    def mentions(self) -> Iterator[Phrase]:
        """Yield the whole phrases that the sentence asserts something about."""
        found = self.phrases.all_things()
        for token in self._parse.tokens:
            if token.i in self.phrases.inside_names:
                continue
            if token.pos_ == "VERB":
                found += dict.fromkeys([self.phrases.verb(token), *self._arguments.actions(token)])
            elif token.pos_ == "ADJ":
                found.append(quality(token))
        return (one for one in found if self.mood.asserts(one.position))

    def topic(self) -> list[Phrase]:
        """Return the subject of a general statement, which the next sentence may refer to."""
        root = self._parse.tokens[:].root
        if clauses.generality(root, self._parse.is_command) < Generality.INDEFINITE:
            return []
        is_definition = base_form(root.lower_) == "be" or clauses.is_passive(root)
        subjects = self._arguments.meant(clauses.subjects(root)) if is_definition else []
        return [one for one in subjects if one.position >= 0]

    def _frames(self, token: "Token") -> Iterator[Frame]:
        is_denied = token.i in self.mood.negated
        if token.i in self.mood.unreal or token.i in self.mood.excluded:
            return
        if token.i in self.mood.denied and not is_denied:
            return
        if is_verb(token) and token.i not in self.phrases.inside_names:
            found = self._verb_frames(token)
            generality = clauses.generality(token, self._parse.is_command)
        elif (things := self.phrases.things(token)) and things[-1].position == token.i:
            found, generality = self._noun_frames(token, things[-1]), Generality.PARTICULAR
        else:
            return
        for predicate, roles in found:
            if any(one.position < 0 for phrases in roles.values() for one in phrases):
                generality = Generality.INDEFINITE
            yield Frame(predicate, roles, generality, is_denied, token.dep_ == "ROOT")

    def _verb_frames(self, verb: "Token") -> Iterator[tuple[str, Roles]]:
        alone, roles = self.phrases.verb(verb), self._arguments.attached(verb)
        if inverted := self._inverted_frame(verb):
            yield inverted
            return
        objects = clauses.objects(verb)
        roles["obj"] += self._arguments.meant(objects)
        if clauses.is_passive(verb):
            roles["agent"] = roles.pop("by", [])
            roles["subj"] += roles["agent"]
        elif not self._parse.is_command or children(verb, "mark"):
            # Any subject in a command's own clauses is an object that the parser has misplaced.
            roles["subj"] += self._arguments.meant(clauses.subjects(verb))
        for noun in objects:
            if noun.i > verb.i:
                add_roles(roles, self._arguments.attached(noun), only=_DRIFTING | {"inf"})
        if alone.name == "be":
            yield from self._copula_frames(verb, roles)
            return
        roles["adj"] += self._arguments.meant(children(verb, "acomp", "amod"))
        roles["as"] += self._arguments.meant(children(verb, "oprd"))
        roles["verb"], roles["action"] = [alone], self._arguments.actions(verb)
        yield alone.name, roles
        for noun in objects:
            # These are frames such as `have_ability`, `form_part` and `give_rise`.
            if (word := singular(noun.lower_)) in IDIOM_WORDS:
                own = self._arguments.attached(noun)
                add_roles(own, roles, only={"subj", "to", "inf"})
                yield f"{alone.name}_{word}", own
        if modal := clauses.modal(verb):
            yield modal, roles
        for effect in children(verb, "ccomp") if alone.name in _CAUSATIVES else ():
            if alone.name not in ("make", "cause", "leave"):
                yield (
                    alone.name,
                    Roles(list, subj=roles["subj"], inf=self._arguments.actions(effect)),
                )
            elif base_form(effect.lower_) in _WANTING:
                own = self._arguments.attached(effect)
                wanted = own["inf"] + own["like"] + self._arguments.meant(children(effect, "dobj"))
                yield "make_want", Roles(list, subj=roles["subj"], obj=wanted)
            else:
                felt = children(effect, "acomp") or coordinated(effect)
                yield (
                    "make_happen",
                    Roles(list, subj=roles["subj"], obj=self._arguments.meant(felt)),
                )

    def _inverted_frame(self, verb: "Token") -> tuple[str, Roles] | None:
        """Read `the purpose of a sieve is to sift` as `to sift is the purpose of a sieve`."""
        nouns = children(verb, "nsubj")[:1]
        if nouns and nouns[0].lower_ == "one":
            nouns = objects_of(nouns[0], "of")
        if not nouns or singular(nouns[0].lower_) not in RELATING_NOUNS:
            return None
        # The parser takes `is cracking eggs` in `the first step is cracking eggs` for a tense.
        is_copula = base_form(verb.lower_) == "be"
        if not is_copula and not any(one.lower_ == "is" for one in children(verb, "aux")):
            return None
        roles = self._arguments.attached(nouns[0])
        for clause in children(nouns[0], "relcl"):
            add_roles(roles, self._arguments.attached(clause))
        complements = children(verb, "attr", "xcomp", "ccomp", "acomp") if is_copula else [verb]
        roles["subj"] = self._arguments.meant(complements)
        return _relating_predicate(nouns[0]), roles

    def _copula_frames(self, verb: "Token", roles: Roles) -> Iterator[tuple[str, Roles]]:
        """Yield `be`, and `be_part` for `is part of`, or `be_full` for `is full of`."""
        if children(verb, "expl"):
            for noun in children(verb, "attr"):
                add_roles(roles, self._arguments.attached(noun))
                roles["subj"] += self._arguments.meant([noun])
            yield "be", roles
            return
        for word in children(verb, "attr", "acomp"):
            if word.lower_ == "one" and (among := objects_of(word, "of")):
                word = among[0]
            own = self._arguments.attached(word)
            add_roles(own, roles)
            yield _relating_predicate(word), own
            if word.dep_ == "acomp":
                # `Glass is easy to break` and `rich in iron` do not say that it is easy or rich.
                roles["adj"] += (
                    [] if children(word, "prep", "xcomp") else self._arguments.meant([word])
                )
                continue
            is_measure = singular(word.lower_) in MEASURES
            if singular(word.lower_) in RELATING_NOUNS:
                continue
            roles["attr"] += self._arguments.meant([word])
            for noun in [word, *(objects_of(word, "of") if is_measure else ())]:
                add_roles(roles, self._arguments.attached(noun), only={"for", "inf", "with"})
                roles["trait"] += self._arguments.adjectives(noun)
        yield "be", roles

    def _noun_frames(self, noun: "Token", thing: Phrase) -> Iterator[tuple[str, Roles]]:
        roles, word = self._arguments.attached(noun), singular(noun.lower_)
        is_measure = word in MEASURES or word in CONTAINERS
        roles["self"] = [thing]
        if is_measure and word not in CONTAINERS:
            roles["self"] = self._arguments.meant([noun])
        if word in _GAMES:
            roles["instance"], roles["self"] = roles.pop("of", []), [thing]
        elif is_measure:
            roles["content"] = roles.pop("of", [])
        roles["poss"] = self._arguments.meant(children(noun, "poss"))
        roles["adj"] = self._arguments.adjectives(noun)
        roles["appos"] = self._arguments.meant(
            one for one in noun.rights if one.dep_ == "appos" and clauses.is_indefinite(one)
        )
        roles["other"] = self._arguments.meant(
            one for one in coordinated(noun)[1:] if any(w.lower_ == "other" for w in one.lefts)
        )
        first = noun.i - len(thing.written) + 1
        for one in noun.doc[max(0, first - 1) : first]:
            if one.lower_ in MATERIALS:
                roles["material"] = [Phrase(Kind.THING, MATERIALS[one.lower_], (), one.i)]
            elif one.dep_ == "amod" and one.lower_.endswith("ed") and is_verb_form(one.lower_):
                roles["participle"] = [self.phrases.verb(one)]
        yield f"noun_{word}", roles


def _relating_predicate(word: "Token") -> str:
    """Return `be_part` for `part`, and `be_first` or `be_last` for such a step."""
    adjectives = {one.lower_ for one in word.lefts}
    name = "first" if adjectives & _FIRST else "last" if adjectives & _LAST else word.lower_
    return f"be_{singular(name)}"
