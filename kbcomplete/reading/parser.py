"""Fetch and run the dependency parser, on sentences that are first put into a form that it knows.

The parser learned from edited prose. It takes the verb of `season the fish` for a noun, so a
command is given a subject, and a caption a capital and a full stop.
"""

import functools
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.corpus.words import DETERMINERS, FUNCTION_WORDS, PARTICLES, word_set
from kbcomplete.errors import InputError, ModelError
from kbcomplete.reading.inflection import (
    can_be_noun,
    is_adjective,
    is_base_verb,
    is_gerund,
    is_plural,
    is_third_person,
)
from kbcomplete.util.files import locked
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.progress import log

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

#: spaCy's English model is on no package index but conda-forge.
_MODEL, _VERSION = "en_core_web_md", "3.8.0"
_PACKAGE = f"noarch/spacy-model-{_MODEL}-{_VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"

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


class Parse(NamedTuple):
    """A parsed sentence. A command has gained the subject `You`."""

    tokens: "Doc"
    is_command: bool


def parse(sentences: Sequence[str]) -> list[Parse]:
    """Parse each sentence. One that comes out without a verb gets a second try, reworded."""
    texts = [_tidied(sentence) for sentence in sentences]
    parses = _parsed(
        [_as_command(one) if _is_surely_command(one) else (one, False) for one in texts]
    )
    reworded = {
        row: found
        for row, (text, first) in enumerate(zip(texts, parses, strict=True))
        if not first.is_command and (found := _reworded(text, first.tokens))
    }
    for row, second in zip(reworded, _parsed(list(reworded.values())), strict=True):
        parses[row] = second
    return parses


def parser_folder() -> Path:
    """Return the folder of the parser's model, after fetching it if need be."""
    folder = cache_folder("parser") / f"{_MODEL}-{_VERSION}"
    with locked(folder.parent / "fetch.lock", "fetching the parser"):
        if not folder.is_dir():
            _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    from rattler import Channel, package_streaming

    from kbcomplete.util.download import download

    channel = os.environ.get("KBC_CONDA_URL") or Channel("conda-forge").base_url
    log.info("Fetching spaCy's English parser (MIT, 31 MB) into %s.", folder.parent)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        package, unpacked = Path(scratch, "model.conda"), Path(scratch, "unpacked")
        try:
            download(f"{channel.rstrip('/')}/{_PACKAGE}", package, _SHA256)
        except InputError as error:
            raise ModelError(f"{error} KBC_CONDA_URL can name a mirror of conda-forge.") from error
        package_streaming.extract(package, unpacked)
        (unpacked / "site-packages" / _MODEL / folder.name).rename(folder)


@functools.cache
def _pipeline() -> "Language":
    import spacy

    folder = parser_folder()
    try:
        return spacy.load(folder, exclude=["ner", "senter", "lemmatizer"])
    except (OSError, ValueError) as error:
        raise ModelError(f"The parser in {folder} is damaged. Delete that folder.") from error


def _parsed(texts: Sequence[tuple[str, bool]]) -> list[Parse]:
    found = list(_pipeline().pipe(texts, as_tuples=True, batch_size=128))
    # A rare noun, such as `nougat`, is often tagged as an adjective even where it is the subject.
    for token in (one for tokens, _ in found for one in tokens if one.tag_ == "JJ"):
        if token.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj") and not is_adjective(token.lower_):
            token.tag_, token.pos_ = "NN", "NOUN"
    for tokens, _ in found:
        _mend_gerund_subject(tokens)
    return [Parse(tokens, is_command) for tokens, is_command in found]


def _mend_gerund_subject(tokens: "Doc") -> None:
    """In `Making tea involves water`, make `making tea` the subject, where `tea` came out as it."""
    gerund = tokens[0]
    verbs = [one for one in gerund.rights if one.dep_ == "ccomp" and one.tag_ == "VBZ"]
    nouns = [one for verb in verbs[:1] for one in verb.lefts if one.dep_ == "nsubj"]
    if gerund.tag_ == "VBG" and gerund.dep_ == "ROOT" and nouns and nouns[0].pos_ == "NOUN":
        verbs[0].head, verbs[0].dep_ = verbs[0], "ROOT"
        gerund.head, gerund.dep_ = verbs[0], "csubj"
        nouns[0].head, nouns[0].dep_ = gerund, "dobj"


def _tidied(sentence: str) -> str:
    text = _PLACEHOLDER.sub("someone", sentence.lower() if sentence.isupper() else sentence)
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


def _as_command(text: str) -> tuple[str, bool]:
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


def _reworded(text: str, tokens: "Doc") -> tuple[str, bool] | None:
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
