"""Inflect English words, and undo their inflections, given their part of speech."""

import functools

from kbcomplete.corpus.words import word_set
from kbcomplete.reading.stems import stem

#: These name something else than their singular does, or have none.
_ALWAYS_PLURAL = word_set(
    """
    scissors shears pliers tongs tweezers clippers pants jeans shorts trousers leggings tights
    pajamas pyjamas overalls clothes glasses sunglasses goggles binoculars headphones stairs rapids
    bagpipes gymnastics aerobics athletics billiards checkers darts woods remains molasses oats
    grits fries greens suds bleachers fireworks people data bacteria
    """
)
#: The dictionary puts a rare or an archaic form first for these.
_USUAL_PARTICIPLES = {
    **{verb: f"{verb}ed" for verb in ("blend", "ski", "saute", "mow", "smell")},
    **{"light": "lit", "shine": "shined", "knit": "knitted"},
}
_remembered = functools.lru_cache(maxsize=1 << 17)


@_remembered
def singular(noun: str) -> str:
    return noun if noun in _ALWAYS_PLURAL or not noun.isalpha() else _lemma(noun, "NOUN")


@_remembered
def plural(noun: str) -> str:
    if noun in _ALWAYS_PLURAL:
        return noun
    # The dictionary lists a mass noun as one of its own plurals.
    return next((form for form in _forms(noun, "NNS") if form != noun), noun)


@_remembered
def base_form(verb: str) -> str:
    if verb in ("'s", "'re", "'m"):
        return "be"
    return _lemma(verb, "VERB") if verb.isalpha() else verb


@_remembered
def gerund(verb: str) -> str:
    return next(iter(_forms(verb, "VBG")), verb)


@_remembered
def participle(verb: str) -> str:
    return _USUAL_PARTICIPLES.get(verb) or next(iter(_forms(verb, "VBN")), verb)


def is_base_verb(word: str) -> bool:
    return word in _lemmas(word).get("VERB", ())


def is_verb_form(word: str) -> bool:
    return "VERB" in _lemmas(word)


def is_gerund(word: str) -> bool:
    """Say whether a word names what a verb does, as `baking` does and `ceiling` does not."""
    return word.endswith("ing") and is_verb_form(word) and stem(word) != word


def is_third_person(word: str) -> bool:
    return word.endswith("s") and is_verb_form(word) and not is_base_verb(word)


def can_be_noun(word: str) -> bool:
    return bool({"NOUN", "ADJ"} & _lemmas(word).keys())


def is_adjective(word: str) -> bool:
    return "ADJ" in _lemmas(word)


def is_plural(word: str) -> bool:
    return word in _ALWAYS_PLURAL or singular(word) != word


@_remembered
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Return the dictionary's lemmas of a word, by part of speech."""
    # Importing lemminflect imports spaCy, which only the commands that read should wait for.
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word))


def _lemma(word: str, part_of_speech: str) -> str:
    from lemminflect import getLemma

    if found := _lemmas(word).get(part_of_speech):
        # The dictionary gives `chile` for `chilli`, and puts `leave` before `leaf`.
        likeliest = (word.removesuffix("ves") + "f", *(() if word.endswith("s") else (word,)))
        is_noun = part_of_speech == "NOUN"
        return next((one for one in likeliest if is_noun and one in found), found[0])
    # Rules would also shorten an unknown word that has no ending, such as `hummus` or `tahini`.
    endings = ("s",) if part_of_speech == "NOUN" else ("s", "ed", "ing")
    if not word.endswith(endings) or word.endswith(("us", "ss", "is")):
        return word
    return str(next(iter(getLemma(word, part_of_speech)), word))


def _forms(word: str, tag: str) -> tuple[str, ...]:
    from lemminflect import getInflection

    return tuple(getInflection(word, tag))
