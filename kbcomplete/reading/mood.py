"""Tell what a sentence asserts from what it denies, asks, wishes or supposes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kbcomplete.corpus.words import word_set
from kbcomplete.reading.inflection import base_form

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_NEGATIONS = word_set("not n't nt never cannot hardly rarely seldom scarcely")
_NEGATIVE_WORDS = word_set("no nobody none nothing neither nor nowhere noone")
#: What follows one of these is absent or set aside.
_CONTRASTS = word_set("without unlike except instead rather")
_SUPPOSING = word_set("if unless whether assuming supposing lest would could might 'd")
#: One of these anywhere leaves the whole sentence in doubt.
_DOUBTS = word_set(
    """
    maybe perhaps possibly supposedly allegedly myth untrue false falsely misconception rumor rumour
    superstition legend fairy unproven debunked claim claims claimed mistake mistakenly wrong
    wrongly nonsense unlikely doubtful unclear impossible hypothetically hopefully forbidden
    prohibited banned illegal
    """
)
#: What these verbs govern need not be so.
_UNCOMMITTED_VERBS = word_set(
    """
    wish hope want dream imagine suppose pretend assume picture wonder ask doubt deny claim believe
    think guess expect fear plan intend avoid refuse fail forget forbid prohibit ban prevent lack
    crave
    """
)
_ASKING_VERBS = word_set("is are was were does did can could would should will has isn't aren't")
_QUESTION_WORDS = word_set("what why how where who which when")
_COMPLEMENTS = ("dobj", "ccomp", "xcomp", "prep", "advcl", "nsubjpass", "csubjpass")


class Mood:
    """The tokens of one sentence that are no evidence for a fact, by their indices."""

    def __init__(self, tokens: "Doc") -> None:
        #: Verbs with a negation of their own, whose clauses may state a negative fact.
        self.negated: set[int] = set()
        #: Phrases that are set aside, such as `milk` in `made of soy, not milk`.
        self.excluded: set[int] = set()
        #: Everything in a clause that is negated.
        self.denied: set[int] = set()
        #: Everything that is asked, wished or supposed.
        self.unreal: set[int] = set()
        if _is_question(tokens) or any(token.lower_ in _DOUBTS for token in tokens):
            self.unreal = set(range(len(tokens)))
        for token in tokens:
            self._mark(token)

    def asserts(self, position: int) -> bool:
        return not (position in self.denied or position in self.unreal or position in self.excluded)

    def _mark(self, token: "Token") -> None:
        word, head = token.lower_, token.head
        following = token.doc[token.i + 1 : token.i + 2].text.lower()
        if word in _NEGATIONS and following not in ("only", "just"):
            if head.pos_ in ("VERB", "AUX") or head.dep_ == "ROOT":
                self.negated.add(head.i)
                self.denied.update(_clause(head))
            else:
                self.excluded.update(one.i for one in head.subtree if one.i > token.i)
        elif word in _NEGATIVE_WORDS or (word, following) == ("away", "from"):
            self.unreal.update(_clause(_governing_verb(token)))
        elif word in _CONTRASTS and (word != "rather" or following == "than"):
            self.excluded.update(_up_to_a_comma(token))
        elif word in _SUPPOSING:
            self.unreal.update(_clause(_governing_verb(token)))
        elif token.pos_ == "VERB" and base_form(word) in _UNCOMMITTED_VERBS:
            governed = (child for child in token.children if child.dep_ in _COMPLEMENTS)
            self.unreal.update(one.i for child in governed for one in child.subtree)
        elif (word in ("stop", "quit") and following.endswith("ing")) or (
            word in ("provided", "providing") and following == "that"
        ):
            self.unreal.update(_up_to_a_comma(token))


def _is_question(tokens: "Doc") -> bool:
    """Say whether a sentence asks something, with or without a question mark."""
    words = [token.lower_ for token in tokens if not token.is_punct]
    first, second, third, *_ = [*words, "", "", ""]
    asks_what = first in _QUESTION_WORDS and not _ASKING_VERBS.isdisjoint([second, third])
    asks_whether = first in _ASKING_VERBS or (first == "do" and second not in _NEGATIONS)
    is_marked = any(token.text == "?" for token in tokens)
    return is_marked or asks_whether or asks_what or (first in _QUESTION_WORDS and second == "do")


def _governing_verb(token: "Token") -> "Token":
    return next((one for one in token.ancestors if one.pos_ in ("VERB", "AUX")), token.sent.root)


def _clause(verb: "Token") -> Iterator[int]:
    """Yield the tokens of a verb's clause, without the independent clauses that are joined on."""
    yield verb.i
    for child in verb.children:
        has_subject = any("subj" in one.dep_ for one in child.children)
        if not (child.dep_ == "conj" and has_subject):
            asides = {word.i for one in child.rights if one.dep_ == "appos" for word in one.subtree}
            yield from (one.i for one in child.subtree if one.i not in asides)


def _up_to_a_comma(token: "Token") -> Iterator[int]:
    for one in token.doc[token.i :]:
        if one.text in ",;":
            return
        yield one.i
