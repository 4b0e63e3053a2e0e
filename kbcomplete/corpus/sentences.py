"""Split text into sentences, and sentences into tokens."""

import re
import unicodedata

import sentencex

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
#: Data sets join descriptions with semicolons. An entity's semicolon is matched to be left alone,
#: and one that is mistyped for an apostrophe, as in "they;re", is not matched.
_JOINING_SEMICOLON = re.compile(
    r"(?P<entity>&\w{2,8};)|(?<=[.!?]) ?;|(?<=[a-z]);(?!(s|t|d|m|re|ve|ll)\b)(?=[A-Za-z]+ )"
)
#: sentencex does not split within quotes, or after a word that can be an abbreviation, such as
#: "me" and "fed". This finds those ends, and passes over titles such as "Mrs." and "Prof.".
_MISSED_END = re.compile(
    r"(?<=[a-z]{2}[.!?])(?<![A-Z][a-z]{2}\.)(?<![A-Z][a-z]{3}\.)(?<!\bvs\.)(?= [A-Z])"
)
_LETTER = re.compile(r"[^\W\d_]")
#: Most captions have none of these marks before their end, and need no splitting.
_INNER_MARK = re.compile(r"[.!?;\u2026\u3002].")


def tokenise(sentence: str) -> list[str]:
    """Return the lower-cased words, numbers and phrase-ending punctuation marks of a sentence."""
    return [token.lower() for token in _TOKEN.findall(sentence)]


def token_spans(sentence: str) -> list[tuple[int, int]]:
    """Return the start and end of each token, as character offsets."""
    return [token.span() for token in _TOKEN.finditer(sentence)]


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'\u201d\u2019)]").endswith((".", "!", "?", "\u2026"))


def split_sentences(text: str) -> list[str]:
    """Split running text into sentences at its punctuation, and tidy its white space."""
    text = unicodedata.normalize("NFC", text).strip()
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    if not _INNER_MARK.search(text):
        return _within_limit(text)
    sentences: list[list[str]] = []
    for description in _JOINING_SEMICOLON.sub(lambda one: one["entity"] or "\n", text).split("\n"):
        for found in sentencex.segment("en", description):
            for piece in _MISSED_END.split(found):
                # A piece without a letter, such as a list's number, is no sentence of its own.
                if _LETTER.search(piece) or not sentences:
                    sentences.append([])
                sentences[-1].append(piece)
    return [part for pieces in sentences for part in _within_limit("".join(pieces).strip())]


def _within_limit(sentence: str) -> list[str]:
    """Cut a sentence every `MOST_TOKENS` tokens. The list is empty if the sentence is."""
    if len(sentence) <= MOST_TOKENS:
        return [sentence] if sentence else []
    starts = [token.start() for token in _TOKEN.finditer(sentence)]
    cuts = starts[MOST_TOKENS::MOST_TOKENS]
    return [sentence[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
