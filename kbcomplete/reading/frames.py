"""Reduce a parsed sentence to frames: each is a predicate, with the phrases in its roles.

A frame is the same however its clause is built. `Tofu is made from soybeans`, `they make tofu from
soybeans` and `tofu, which is made from soybeans` all give `make`, with `obj` tofu and `from`
soybean. `wordings.txt` lists the predicates and roles.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.corpus.words import word_set
from kbcomplete.reading import clauses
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
    is_plain_word,
    objects_of,
    quality,
)
from kbcomplete.reading.word_classes import (
    AUXILIARY_VERBS,
    CONTAINERS,
    MATERIALS,
    MEASURES,
    PEOPLE,
    RELATING_NOUNS,
    SCENERY,
    SIDES,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

Roles = defaultdict[str, list[Phrase]]

#: The parser often hangs these on a verb's object when they belong to the verb.
_DRIFTING = word_set("with in into on onto to from at over inside for")
#: A preposition that the sentence writes as two words.
_TWO_WORDS = {("out", "of"): "out_of", ("next", "to"): "near", ("close", "to"): "near"}
_PRONOUNS = word_set("it them they")
#: These join a verb to make one predicate: `have_ability`, `make_want`.
IDIOM_WORDS = word_set("part ability power rise urge desire craving aversion want happen")
_CAUSATIVES = word_set("make cause leave help let allow enable tempt prompt inspire")
#: In `a game of croquet`, what follows `of` is one of these.
_GAMES = word_set("game sport dance art hobby")
_WANTING = word_set("want feel long crave eager")
_FIRST, _LAST = word_set("first initial opening"), word_set("last final closing")
#: In these actions, a word that is otherwise vague says what is done.
_SET_PHRASES = {("take", "picture"), ("take", "photo"), ("tell", "time"), ("record", "video")}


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
    position: int


class ReadSentence:
    """One sentence with its phrases, its mood and its frames.

    `topic` is what a pronoun that is the subject stands for: the previous sentence's subject.
    """

    def __init__(self, parse: Parse, lexicon: Lexicon, topic: Sequence[Phrase] = ()) -> None:
        self._parse, self._topic = parse, [one._replace(position=-1) for one in topic]
        self.phrases, self.mood = Phrases(parse, lexicon), Mood(parse.tokens)
        self.length = len(parse.tokens)
        self.frames = [frame for token in parse.tokens for frame in self._frames(token)]

    def mentions(self) -> Iterator[Phrase]:
        """Yield the whole phrases that the sentence asserts something about."""
        found = self.phrases.all_things()
        for token in self._parse.tokens:
            if token.i in self.phrases.inside_names:
                continue
            if token.pos_ == "VERB":
                found += dict.fromkeys([self.phrases.verb(token), *self._actions(token)])
            elif token.pos_ == "ADJ":
                found.append(quality(token))
        return (one for one in found if self.mood.asserts(one.position))

    def topic(self) -> list[Phrase]:
        """Return the subject of a general statement, which the next sentence may refer to."""
        root = self._parse.tokens[:].root
        if clauses.generality(root, self._parse.is_command) < Generality.INDEFINITE:
            return []
        is_definition = base_form(root.lower_) == "be" or clauses.is_passive(root)
        subjects = self._meant(clauses.subjects(root)) if is_definition else []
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
            yield Frame(predicate, roles, generality, is_denied, token.dep_ == "ROOT", token.i)

    def _verb_frames(self, verb: "Token") -> Iterator[tuple[str, Roles]]:
        alone, roles = self.phrases.verb(verb), self._attached(verb)
        if inverted := self._inverted_frame(verb):
            yield inverted
            return
        objects = clauses.objects(verb)
        roles["obj"] += self._meant(objects)
        if clauses.is_passive(verb):
            roles["agent"] = roles.pop("by", [])
            roles["subj"] += roles["agent"]
        elif not self._parse.is_command or children(verb, "mark"):
            # Any subject in a command's own clauses is an object that the parser has misplaced.
            roles["subj"] += self._meant(clauses.subjects(verb))
        for noun in objects:
            if noun.i > verb.i:
                _add(roles, self._attached(noun), only=_DRIFTING | {"inf"})
        if alone.name == "be":
            yield from self._copula_frames(verb, roles)
            return
        roles["adj"] += self._meant(children(verb, "acomp", "amod"))
        roles["as"] += self._meant(children(verb, "oprd"))
        roles["verb"], roles["action"] = [alone], self._actions(verb)
        yield alone.name, roles
        for noun in objects:
            # These are frames such as `have_ability`, `form_part` and `give_rise`.
            if (word := singular(noun.lower_)) in IDIOM_WORDS:
                own = self._attached(noun)
                _add(own, roles, only={"subj", "to", "inf"})
                yield f"{alone.name}_{word}", own
        if modal := clauses.modal(verb):
            yield modal, roles
        for effect in children(verb, "ccomp") if alone.name in _CAUSATIVES else ():
            if alone.name not in ("make", "cause", "leave"):
                yield alone.name, Roles(list, subj=roles["subj"], inf=self._actions(effect))
            elif base_form(effect.lower_) in _WANTING:
                own = self._attached(effect)
                wanted = own["inf"] + own["like"] + self._meant(children(effect, "dobj"))
                yield "make_want", Roles(list, subj=roles["subj"], obj=wanted)
            else:
                felt = children(effect, "acomp") or coordinated(effect)
                yield "make_happen", Roles(list, subj=roles["subj"], obj=self._meant(felt))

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
        roles = self._attached(nouns[0])
        for clause in children(nouns[0], "relcl"):
            _add(roles, self._attached(clause))
        complements = children(verb, "attr", "xcomp", "ccomp", "acomp") if is_copula else [verb]
        roles["subj"] = self._meant(complements)
        return _relating_predicate(nouns[0]), roles

    def _copula_frames(self, verb: "Token", roles: Roles) -> Iterator[tuple[str, Roles]]:
        """Yield `be`, and `be_part` for `is part of`, or `be_full` for `is full of`."""
        if children(verb, "expl"):
            for noun in children(verb, "attr"):
                _add(roles, self._attached(noun))
                roles["subj"] += self._meant([noun])
            yield "be", roles
            return
        for word in children(verb, "attr", "acomp"):
            if word.lower_ == "one" and (among := objects_of(word, "of")):
                word = among[0]
            own = self._attached(word)
            _add(own, roles)
            yield _relating_predicate(word), own
            if word.dep_ == "acomp":
                # `Glass is easy to break` and `rich in iron` do not say that it is easy or rich.
                roles["adj"] += [] if children(word, "prep", "xcomp") else self._meant([word])
                continue
            is_measure = singular(word.lower_) in MEASURES
            if singular(word.lower_) in RELATING_NOUNS:
                continue
            roles["attr"] += self._meant([word])
            for noun in [word, *(objects_of(word, "of") if is_measure else ())]:
                _add(roles, self._attached(noun), only={"for", "inf", "with"})
                roles["trait"] += self._adjectives(noun)
        yield "be", roles

    def _noun_frames(self, noun: "Token", thing: Phrase) -> Iterator[tuple[str, Roles]]:
        roles, word = self._attached(noun), singular(noun.lower_)
        is_measure = word in MEASURES or word in CONTAINERS
        roles["self"] = [thing]
        if is_measure and word not in CONTAINERS:
            roles["self"] = self._meant([noun])
        if word in _GAMES:
            roles["instance"], roles["self"] = roles.pop("of", []), [thing]
        elif is_measure:
            roles["content"] = roles.pop("of", [])
        roles["poss"] = self._meant(children(noun, "poss"))
        roles["adj"] = self._adjectives(noun)
        roles["appos"] = self._meant(
            one for one in noun.rights if one.dep_ == "appos" and clauses.is_indefinite(one)
        )
        roles["other"] = self._meant(
            one for one in coordinated(noun)[1:] if any(w.lower_ == "other" for w in one.lefts)
        )
        first = noun.i - len(thing.written) + 1
        for one in noun.doc[max(0, first - 1) : first]:
            if one.lower_ in MATERIALS:
                roles["material"] = [Phrase(Kind.THING, MATERIALS[one.lower_], (), one.i)]
            elif one.dep_ == "amod" and one.lower_.endswith("ed") and is_verb_form(one.lower_):
                roles["participle"] = [self.phrases.verb(one)]
        yield f"noun_{word}", roles

    def _adjectives(self, noun: "Token") -> list[Phrase]:
        found = (one for one in children(noun, "amod") if one.tag_ == "JJ" and is_plain_word(one))
        return [quality(one) for one in found if one.i not in self.phrases.inside_names]

    def _attached(self, head: "Token") -> Roles:
        """Return the phrases that prepositions and subordinate clauses attach to a word."""
        roles = Roles(list)
        for child in head.children:
            if child.dep_ in ("prep", "agent", "dative") or child.lower_ in ("next", "close"):
                for preposition in coordinated(child):
                    _add(roles, self._prepositional(preposition))
            elif child.dep_ in ("advcl", "xcomp", "relcl", "acl") and (is_verb(child)):
                if base_form(child.lower_) == "use" and child.tag_ == "VBG":
                    roles["using"] += self._meant(children(child, "dobj"))
                elif role := clauses.link_word(child):
                    roles[role] += self._meant(coordinated(child))
        return roles

    def _prepositional(self, preposition: "Token") -> Roles:
        word, roles = preposition.lower_, Roles(list)
        for inner in children(preposition, "prep"):
            if role := _TWO_WORDS.get((word, inner.lower_)):
                roles[role] += self._meant(children(inner, "pobj"))
        if word == "as" and any(child.lower_ == "such" for child in preposition.lefts):
            word = "such_as"
        for noun in children(preposition, "pobj", "pcomp"):
            whole = objects_of(noun, "of") if singular(noun.lower_) in SIDES else []
            if noun.lower_ == "order":
                _add(roles, self._attached(noun))
            else:
                role = "near" if whole and noun.lower_ == "front" else word
                roles[role] += self._meant(whole or [noun])
        return roles

    def _meant(self, tokens: Iterable["Token"]) -> list[Phrase]:
        """Return the phrases that some arguments stand for."""
        found: list[Phrase] = []
        for token in tokens:
            if token.i in self.mood.excluded:
                continue
            if is_verb(token):
                leads_on = self.phrases.verb(token).name in AUXILIARY_VERBS
                led_to = children(token, "xcomp") if leads_on else []
                found += self._meant(led_to) or self._actions(token)
            elif token.lower_ in _PRONOUNS:
                found += self._referent(token)
            elif token.pos_ == "ADJ":
                found += [quality(token)] if is_plain_word(token) else []
            else:
                found += self.phrases.meant(token) + self.phrases.as_action(token)
        return list(dict.fromkeys(found))

    def _referent(self, pronoun: "Token") -> list[Phrase]:
        """Resolve `it` or `them` to the object of the verb before, or to the topic."""
        verb = pronoun.head
        if pronoun.dep_ != "dobj":
            return self._topic if pronoun.i == 0 else []
        earlier = (one for one in reversed(pronoun.doc[: verb.i]) if one.dep_ == "dobj")
        nouns = coordinated(nearest) if (nearest := next(earlier, None)) else []
        return [one for noun in nouns if noun.i < verb.i for one in self.phrases.meant(noun)]

    def _actions(self, verb: "Token") -> list[Phrase]:
        """Return a verb with each of its objects. One with a vague object stands alone."""
        objects = self._meant(one for one in clauses.objects(verb) if not is_verb(one))
        telling = [
            one
            for one in objects
            if one.kind is Kind.THING and one.name.rpartition(" ")[2] not in PEOPLE
            if one.name not in SCENERY or (base_form(verb.lower_), one.name) in _SET_PHRASES
        ]
        return self.phrases.actions(verb, telling)


def _relating_predicate(word: "Token") -> str:
    """Return `be_part` for `part`, and `be_first` or `be_last` for such a step."""
    adjectives = {one.lower_ for one in word.lefts}
    name = "first" if adjectives & _FIRST else "last" if adjectives & _LAST else word.lower_
    return f"be_{singular(name)}"


def _add(roles: Roles, more: Roles, only: Iterable[str] | None = None) -> None:
    for role in more.keys() if only is None else more.keys() & only:
        roles[role] += more[role]
