"""Find the word that another is inflected or derived from: `swimmers` comes from `swim`.

Concepts with the same stem share their edges, so a wrong match does more harm than a missed one. A
suffix is removed only where the rest is a dictionary word that English spelling would turn into the
longer word. So `winning` comes from `win`, and `wine` does not.
"""

import functools
import itertools
import re
from collections.abc import Iterator

import simplemma

from kbcomplete.corpus.words import FUNCTION_WORDS, lemma, word_set

#: Each suffix with the endings that it can replace, and the fewest letters before it.
_SUFFIXES = {
    "ing": (("", "e"), 2),
    "ed": (("", "e"), 2),
    "er": (("", "e"), 3),
    "or": (("", "e"), 3),
    "ation": (("ate", "", "e"), 4),
    "ion": (("", "e"), 5),
    "ment": (("",), 4),
    "ness": (("",), 3),
    "ful": (("",), 3),
    "ly": (("le", ""), 4),
}
_AFTER_VERBS_ONLY = word_set("ing ed er or ation ion ment")
#: These words fit the rules, but their meaning has nothing to do with the shorter word's.
_UNDERIVED = word_set(
    """
    awning bearing ceiling darling earring evening herring inning morning pudding shilling stocking
    bed feed need red seed shed sled speed weed breed creed crooked naked rugged wicked
    archer badger banner bitter blazer broker bumper burger butler career cider coaster cobbler
    counter cracker crater drawer flier folder former ginger hamper holster jumper ladder latter
    ledger liver manner otter pitcher poker porter proper rafter rubber scraper sewer skewer
    slipper sneaker sniper soccer splinter stranger sucker summer supper sweater taper tender
    tanner toddler trailer trooper trouser tuber wafer waiter whisker
    castor donor factor manor mayor minor motor pastor razor rotor tailor tenor tractor
    foundation plantation mission passion portion session version
    apartment basement compartment department parchment
    accordion affection audition champion condition convention destination exception expedition
    position procession question revolution solution transition vacation compliment statement
    business witness harness grateful awful barely hardly lately likely lively stately
    dying lying gone string sacred united buster customer dapper gator inner laker locker outdoor
    parlor platter poster prior professor
    """
)
#: A lemma with one of these endings is distrusted, because the dictionary gives some rare or
#: archaic ones, such as `singe` for singing and `mixe` for mixed.
_ARCHAIC_ENDINGS = ("xe", "we", "ye", "sse", "inge", "nke", "fte", "oothe")
_HISSING_PLURAL = re.compile(r"..+(x|ss|ch|sh)es")
_ENDINGS = ("", "s", "es", *_SUFFIXES, "ers", "ors")
#: This matches words of one syllable that double their last letter before a vowel: hop, hopping.
_DOUBLES = re.compile(r"(qu|[^aeiou])*[aeiou][^aeiouwxy]")


@functools.lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """Return the shortest word that `word` is inflected or derived from, which may be itself."""
    if word in _UNDERIVED or word in FUNCTION_WORDS or not word.isalpha():
        return word
    roots, base = list(_roots(word)), lemma(word)
    # Where spelling allows two roots (pasting: past or paste), the dictionary's lemma decides.
    if roots and (base not in roots or base.endswith(_ARCHAIC_ENDINGS)):
        base = roots[0]
    if _HISSING_PLURAL.fullmatch(word) and _is_verb(word[:-2]):
        base = word[:-2]
    while base not in _UNDERIVED and (root := next(_roots(base), None)):
        base = root
    return base


def stems(name: str) -> tuple[str, ...]:
    """Return the stems of a name's content words, which all forms of a concept have in common."""
    words = name.split()
    return tuple(stem(word) for word in words if word not in FUNCTION_WORDS) or tuple(words)


def spellings(word: str) -> set[str]:
    """Guess the other word forms with this word's stem. Most guesses are not real words."""
    root = stem(word)
    last = root[-1:]
    bodies = {lemma(word), root, root + last, root[:-1] + last.replace("y", "i").strip("e")}
    return {word} | {body + ending for body in bodies for ending in _ENDINGS}


def inflections(name: str) -> list[str]:
    """Guess a name's other forms, in which its first and last words are inflected otherwise."""
    words = name.split()
    choices = [[word] for word in words]
    for place in {0, len(words) - 1} if words else ():
        root = inflected_from(words[place])
        guesses = (one for one in spellings(words[place]) if inflected_from(one) == root)
        choices[place] = sorted({words[place], *filter(_is_known, guesses)})
    return [" ".join(form) for form in itertools.product(*choices)]


def inflected_from(word: str) -> str:
    """Return a word without its inflection. Unlike its stem, a `painter` stays no `paint`."""
    return stem(word) if word.endswith(("ing", "ed")) else lemma(word)


def _roots(word: str) -> Iterator[str]:
    """Yield the dictionary words that give `word` with one suffix, the likeliest first."""
    for suffix, (endings, shortest) in _SUFFIXES.items():
        body = word.removesuffix(suffix)
        if body == word or len(body) < shortest:
            continue
        # One can hammer, corner and mother, but not swimmer: an agent noun is no verb itself.
        if suffix in ("er", "or") and _is_known(word + "ing"):
            continue
        for root in _unsuffixed(body, endings, before_vowel=suffix[0] in "aeiou"):
            is_word = len(root) > 2 and root not in FUNCTION_WORDS and _is_known(root)
            if is_word and (suffix not in _AFTER_VERBS_ONLY or _is_verb(root)):
                yield root


def _unsuffixed(body: str, endings: tuple[str, ...], *, before_vowel: bool) -> Iterator[str]:
    """Undo the changes of spelling that a suffix brings: carri-ed, swimm-ing, danc-er."""
    if before_vowel and body[-1] == body[-2] and body[-1] not in "aeioulsfzd":
        yield body[:-1]
    for ending in endings:
        if ending or not (
            before_vowel and (_DOUBLES.fullmatch(body) or body.endswith(("v", "ns", "os", "eas")))
        ):
            yield body + ending
    if before_vowel and body[-1] == body[-2]:
        yield body[:-1]
    if body.endswith("i"):
        yield body[:-1] + "y"


def _is_verb(word: str) -> bool:
    """Say whether the dictionary has both an -ing form and a third-person form of `word`."""
    forms = (word + "ing", word + word[-1] + "ing", word.removesuffix("e") + "ing")
    third_person = (
        word + ("es" if word.endswith(("s", "x", "z", "ch", "sh", "o")) else "s"),
        word[:-1] + "ies",
    )
    return any(map(_is_known, forms)) and any(map(_is_known, third_person))


def _is_known(word: str) -> bool:
    return simplemma.is_known(word, lang="en")
