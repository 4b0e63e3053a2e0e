"""Detect text that is not English, since its words would link to concepts by accident."""

import simplemma

from kbcomplete.corpus.documents import Corpus, CorpusSource, as_corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.errors import InputError

_SENTENCES_A_FILE = 200
_FEWEST_LETTERS = 15
#: A text is English if at least this share of its letters is in words of the English dictionary.
_ENGLISH_SHARE = 0.6


def english_corpus(source: CorpusSource) -> Corpus:
    """Read a corpus, and refuse it if one of its files is not English."""
    corpus = as_corpus(source)
    if complaint := language_complaint(corpus):
        raise InputError(f"{complaint} Translate it, or leave it out.")
    return corpus


def language_complaint(corpus: Corpus) -> str | None:
    """Return a message that names a file which is not English, or None if all are English."""
    foreign = [name for name, sample in corpus.samples(_SENTENCES_A_FILE) if _is_foreign(sample)]
    if not foreign:
        return None
    name = "standard input" if foreign[0] == "-" else foreign[0]
    others = f" and {len(foreign) - 1:,} more files" if foreign[1:] else ""
    return f"The text in {name}{others} does not read as English, the one language that kbc mines."


def _is_foreign(sentences: list[str]) -> bool:
    words = [token for text in sentences for token in tokenise(text) if token.isalpha()]
    letters = sum(map(len, words))
    english = sum(len(word) for word in words if simplemma.is_known(word, "en"))
    return letters >= _FEWEST_LETTERS and english < _ENGLISH_SHARE * letters
