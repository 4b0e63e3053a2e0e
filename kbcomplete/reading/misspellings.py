"""Tell a typing error from a rare word, by the words that its corpus has."""

import re
import string
from collections.abc import Iterator

import simplemma

from kbcomplete.corpus.words import lemma
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.new_phrases import FEWEST_DOCUMENTS, PhraseCounts

#: Shorter words lie too close together: `soba` is no slip for `soda`, nor `dashi` for `dash`.
_FEWEST_LETTERS = 6
_TIMES_AS_COMMON = 4
#: An accent is no slip. The length is bounded because the cost grows with its square.
_PLAIN_WORD = re.compile("[a-z]{1,30}")


def misspellings(counts: PhraseCounts, linker: Linker) -> frozenset[str]:
    """Return the corpus's typing errors, also in the singular. A concept's name is never one."""
    named = set(linker.names.values())
    errors = {word for word in counts.tokens - named if _is_misspelled(word, counts)}
    singulars = {word.removesuffix("s") for word in errors} - named
    return frozenset(errors.union(filter(_is_unknown, singulars)))


def _is_unknown(word: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(word)) and not simplemma.is_known(word, "en")


def _is_misspelled(word: str, counts: PhraseCounts) -> bool:
    """Say whether a word is not English, and is one slip away from a far commoner one that is."""
    if not _is_unknown(word):
        return False
    fewest = max(FEWEST_DOCUMENTS, _TIMES_AS_COMMON * counts.named[word])
    return any(
        len(meant) >= _FEWEST_LETTERS
        and meant != f"{word}s"  # The dictionary has some nouns only in the plural.
        and counts.named[lemma(meant)] >= fewest
        and simplemma.is_known(meant, "en")
        for meant in counts.tokens.intersection(_one_slip_from(word))
    )


def _one_slip_from(word: str) -> Iterator[str]:
    """Yield the word with a letter dropped, swapped, added or replaced, other than its first."""
    for place in range(1, len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:]
        yield before + after[:2][::-1] + after[2:]
        for letter in string.ascii_lowercase:
            yield before + letter + after
            yield before + letter + after[1:]
