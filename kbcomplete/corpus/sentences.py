"""Split text into sentences, and sentences into tokens."""

import re
import unicodedata

#: A longer sentence is cut into several, so that the number of mention pairs grows only linearly
#: with the length of the text.
MOST_TOKENS = 120

_TOKEN = re.compile(
    r"""\[\w+\]                     # a placeholder, such as [male]
      | [^\W\d_]*n['\u2019]t\b      # won't is not "won"
      | [^\W\d_]+ | \d+
      | [.,;:!?()"]""",
    re.VERBOSE | re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|Jr|vs)\.)(?<!\b(?:Mrs|etc)\.)
        (?:(?<=[.!?])|(?<=[.!?]["'\u201d)]))[ ](?=[^\W\d_]|["'\u201c(\[])""",
    re.VERBOSE | re.IGNORECASE,
)


def tokenise(sentence: str) -> list[str]:
    """Return the lower-cased words, numbers and phrase-ending punctuation marks of a sentence."""
    return [token.lower() for token in _TOKEN.findall(sentence)]


def token_spans(sentence: str) -> list[tuple[int, int]]:
    """Return the start and end of each token, as character offsets."""
    return [token.span() for token in _TOKEN.finditer(sentence)]


def split_sentences(text: str) -> list[str]:
    """Split running text into sentences at its punctuation."""
    return [part for one in _SENTENCE_END.split(_tidy(text)) for part in as_sentences(one)]


def as_sentences(sentence: str) -> list[str]:
    """Return text that is already one sentence as a list, cut every `MOST_TOKENS` tokens.

    The list is empty if the text is blank.
    """
    sentence = _tidy(sentence)
    if len(sentence) <= MOST_TOKENS:
        return [sentence] if sentence else []
    starts = [token.start() for token in _TOKEN.finditer(sentence)]
    cuts = starts[MOST_TOKENS::MOST_TOKENS]
    return [sentence[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
