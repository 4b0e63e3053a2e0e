"""Put a sentence into a form that the parser knows.

The parser learned from edited prose. It takes the verb of `season the fish` for a noun, so a
command is given a subject, and a caption a capital and a full stop.
"""

import re
from typing import TYPE_CHECKING

from kbcomplete.corpus.words import DETERMINERS, FUNCTION_WORDS, PARTICLES, word_set
from kbcomplete.reading.inflection import (
    can_be_noun,
    is_base_verb,
    is_gerund,
    is_plural,
    is_third_person,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc

#: A text for the parser, and whether it is a command that has gained a subject.
Reworded = tuple[str, bool]

#: A sentence has at most 120 words, so anything beyond this many characters is no prose.
_LONGEST_SENTENCE = 2000
#: A placeholder for a name, such as [male], as anonymised corpora have them.
_PLACEHOLDER = re.compile(r"\[\w+\]")
_ABOUT_AN_ACT = re.compile(
    r"\b(involves|requires|entails|implies|means|causes|leads|results|brings|makes|takes|gives"
    r"|begins|starts|ends|finishes|concludes|can (cause|lead|result|make)|is (part|a step|a way))\b"
)
_TIGHT_COMMA = re.compile(r"(?<=[a-z]),(?=[A-Za-z])")
#: These may stand before the verb of a command.
_OPENERS = word_set(
    "and then now next first finally also just please never always simply lastly again"
)
#: After one of these, a sentence's first word can only be a verb.
_AFTER_A_VERB = DETERMINERS | PARTICLES | word_set("it them all everything more both each not")
#: Where a command could begin, these are verbs, although they can be nouns.
_MOSTLY_VERBS = word_set(
    """
    stir mix cook boil fry whisk blend bake simmer cover place cut chop spread toss roll season heat
    drain serve top press sprinkle pour flip fold dice slice wrap rinse dip coat garnish saute beat
    push pull turn hold wipe rub wash set let keep leave start take put shake squeeze brush peel
    grate mash knead melt grill roast toast steam crack crush mince drizzle fill stuff strain soak
    shape form brown transfer use clean open close dig trim tie lift scrub sweep spray scoop dry
    break layer lay blanch sear stretch flatten fix check measure mark insert throw catch hang make
    """
)
_UNMARKED_PLURALS = word_set("fish sheep deer cattle salmon trout moose")
_NO_OBJECTS = word_set("well aside away back apart gently")
_FINITE_TAGS = ("VBZ", "VBP", "VBD", "MD")


def first_try(text: str) -> Reworded:
    return _as_command(text) if _is_surely_command(text) else (text, False)


def tidied(sentence: str) -> str:
    """Give a sentence the spelling and the punctuation of prose."""
    text = sentence[:_LONGEST_SENTENCE]
    text = _PLACEHOLDER.sub("someone", text.lower() if text.isupper() else text)
    text = _TIGHT_COMMA.sub(", ", text.replace("\u2019", "'"))
    # The parser takes `baking bread` for a kind of bread, and `baking the bread` for an act.
    first, _, rest = text.partition(" ")
    if is_gerund(first.lower()) and _ABOUT_AN_ACT.search(rest, 1):
        second = rest.partition(" ")[0]
        is_noun = second not in FUNCTION_WORDS and not _ABOUT_AN_ACT.match(rest)
        text = f"{first} the {rest}" if is_noun else text
    return text[:1].upper() + text[1:] + "." * text[-1:].isalnum()


def _opening(text: str) -> tuple[str, str]:
    """Return the first two words after any openers, in lower case."""
    words = [word.strip(",.!") for word in text.lower().split()]
    while words and (words[0] in _OPENERS or words[0].endswith("ly")) and words[0] != "apply":
        del words[0]
    first, second, *_ = [*words, "", ""]
    return first, second


def _as_command(text: str) -> Reworded:
    """Give each of a command's verbs a subject, and its bare object an article."""
    words, result = f"{text[0].lower()}{text[1:]}".split(), ["You"]
    wants_verb, last_verb = True, 0
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        bare = word.rstrip(",.!")
        is_verb = is_base_verb(bare) and bare not in FUNCTION_WORDS
        if is_verb and before in ("and", "then") and not wants_verb:
            wants_verb = bare in _MOSTLY_VERBS or _must_be_verb(bare, after)
            # In `peel and chop the carrots`, both verbs have the object.
            result += ["you"] * (wants_verb and len(result) != last_verb + 1)
        result.append(word)
        if is_verb and wants_verb:
            wants_verb, last_verb, noun = False, len(result), after.rstrip(",.!")
            is_noun = (
                noun.isalpha() and noun not in FUNCTION_WORDS and not noun.endswith(("ly", "ing"))
            )
            result += ["the"] * (is_noun and word == bare and noun not in _NO_OBJECTS)
    return " ".join(result), True


def _must_be_verb(word: str, after: str) -> bool:
    return after in _AFTER_A_VERB or after.isdigit() or not can_be_noun(word)


def _is_surely_command(text: str) -> bool:
    first, second = _opening(text)
    if first in FUNCTION_WORDS or not is_base_verb(first):
        return (first, second) == ("do", "not") or first == "don't"
    return _must_be_verb(first, second)


def second_try(text: str, tokens: "Doc") -> Reworded | None:
    """Return a wording that shows the parser a verb that it has missed, if there may be one."""
    first, second = _opening(text)
    roots = [token for token in tokens if token.dep_ == "ROOT"]
    has_verb = any(
        root.pos_ in ("VERB", "AUX") and any("subj" in child.dep_ for child in root.children)
        for root in roots
    )
    # In `heat oil in a pan and add onions`, the parser finds the subject `heat oil` for `add`.
    has_sure_verb = has_verb and any(
        one.tag_ in _FINITE_TAGS and not (one.tag_ == "VBP" and is_base_verb(one.lower_))
        for root in roots
        for one in (root, *root.lefts)
    )
    # `Monkey bars on a playground` is no command, so a word must look like a verb or mostly be one.
    is_tagged = any(one.lower_ == first and one.pos_ == "VERB" for one in tokens[:4])
    may_command = first in _MOSTLY_VERBS or (is_tagged and is_base_verb(first))
    if may_command and first not in FUNCTION_WORDS and second != "of" and not has_sure_verb:
        return _as_command(text)
    # In `Ghee is clarified butter`, the participle belongs to the noun and is no passive.
    for root in roots:
        labels = {child.dep_: child.i - root.i for child in root.children}
        if labels.get("auxpass") == -1 and labels.get("dobj") == 1 and root.nbor(-1).text == "is":
            return text.replace(f"is {root.text}", f"is a {root.text}", 1), False
    if has_verb:
        return None
    # `Owls hunt mice` and `A mandoline slices vegetables` can be no noun phrases.
    words = text.split()
    if (
        (is_plural(first) or first in _UNMARKED_PLURALS)
        and words[0].lower() == first
        and is_base_verb(second)
    ):
        return None if second in FUNCTION_WORDS else (" will ".join(text.split(" ", 1)), False)
    for verb in (2, 3) if first in ("a", "an") else ():
        may_be_verb = len(words) > verb + 1 and is_third_person(words[verb])
        if may_be_verb and FUNCTION_WORDS.isdisjoint(words[1 : verb + 1]):
            return " ".join([*words[:verb], "also", *words[verb:]]), False
    return None
