"""Turn a document's captions into sentences.

A cue is one timed piece of a subtitle track or transcript. Cues of speech often break in
mid-sentence, and rolling captions repeat the end of the previous cue, so fragments are joined and
repeats dropped. Timed descriptions of a video stay as they are.
"""

import itertools
import re
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbcomplete.corpus.readers.caption import Caption, Kind
from kbcomplete.corpus.sentences import ends_sentence, split_sentences
from kbcomplete.corpus.transcripts import NEW_SPEAKER, looks_transcribed, spoken
from kbcomplete.corpus.words import word_set

#: A cue that ends in one of these words has stopped in mid-sentence.
_DANGLING = word_set(
    """a an the and or but of to with from at into as than my your their its our for because if
    i we they he she is are was were will i'm we're you're it's gonna"""
)
#: A description does not start with one of these words, and a cue of speech often does.
_CONTINUING = word_set(
    """and or but of to with from at in on into for by as than that which because so is are was
    were it very"""
)
_HAS_END = re.compile(r"[.!?](?!\w)")
_ELLIPSES = ("...", "\u2026")
#: Cues are speech if this share of those without a full stop show that they break in mid-sentence.
#: The lower share applies to a transcript that comes at the pace of speech.
_BROKEN_SHARE, _BROKEN_SHARE_IF_LIKELY = 0.2, 0.1
#: A silence of more seconds than this ends a sentence. The limit rises for long cues.
_PAUSE = 1.5
#: A cue with fewer words than this is a fragment.
_FEW = 4
#: Joining stops once a sentence has this many words, in text with and without punctuation.
_MOST_PUNCTUATED, _MOST_BARE = 80, 20
#: The fewest and the most words in a repeat. A repeat of whole lines may be shorter.
_LEAST_REPEAT, _LONGEST_REPEAT = 3, 60
#: Nobody takes this many seconds over a word, so times that say so are in milliseconds.
_SLOWEST_WORD = 60


class _Cue(NamedTuple):
    words: list[str]
    #: Whether it comes straight after the previous cue, with no pause.
    follows: bool
    #: How many of its first words only repeat the end of the previous cue.
    repeated: int
    caption: Caption


class Timed(NamedTuple):
    """Some text, with the start of its first caption and the end of its last, where known."""

    text: str
    start: float | None
    end: float | None


def sentences_of(captions: Sequence[Caption]) -> list[Timed]:
    """Return one document's sentences."""
    pieces = [Timed(text, one.start, one.end) for one in captions for text in one.texts]
    texts, kind = [one.text for one in pieces], captions[0].kind
    is_timed = all(one.start is not None and len(one.texts) == 1 for one in captions)
    is_transcript = kind is Kind.TRANSCRIPT or (
        kind is Kind.UNKNOWN and is_timed and looks_transcribed(texts)
    )
    joined = None
    if is_timed and len(captions) > 1 and kind is not Kind.DESCRIPTION:
        joined = _joined_speech(captions, is_transcript)
    if joined or is_transcript:
        speech = joined or [
            Timed(text, *one[1:]) for text, one in zip(spoken(texts), pieces, strict=True)
        ]
        turns = (Timed(turn, *one[1:]) for one in speech for turn in one.text.split(NEW_SPEAKER))
        pieces = [one for one in turns if any(map(str.isalnum, one.text))]
    return [Timed(text, *one[1:]) for one in pieces for text in split_sentences(one.text)]


def _joined_speech(captions: Sequence[Caption], is_transcript: bool) -> list[Timed] | None:
    """Return the captions' text with fragments joined, or None if it is not broken speech."""
    texts = [one.texts[0].rstrip() for one in captions]
    if not is_transcript and all(
        ends_sentence(one) and not one.endswith(_ELLIPSES) for one in texts
    ):
        return None
    durations = [one.end - (one.start or 0) for one in captions if one.end is not None] or [
        (after.start or 0) - (one.start or 0) for one, after in itertools.pairwise(captions)
    ]
    duration = statistics.median(durations)
    word_count = statistics.median(len(one.split()) for one in texts)
    second = 1000 if duration > _SLOWEST_WORD * word_count else 1
    # Descriptions come more slowly than speech: at under one word a second.
    is_fast = word_count * second >= duration
    if not (is_transcript or is_fast):
        return None
    cues = list(_cues(captions, max(_PAUSE * second, duration / 2)))
    ended = sum(_HAS_END.search(" ".join(cue.words)) is not None for cue in cues)
    # A stray full stop among descriptions in lower case does not make them punctuated text.
    has_capitals = any(cue.words[0][0].isupper() for cue in cues)
    is_punctuated = 10 * ended >= len(cues) and (is_transcript or has_capitals)
    needed = _BROKEN_SHARE_IF_LIKELY if is_transcript and is_fast else _BROKEN_SHARE
    if _broken_share(cues, is_punctuated, is_transcript) < needed:
        return None
    is_chopped = is_fast and word_count < _FEW and captions[0].end is not None
    return list(_join(cues, is_punctuated=ended > 0, is_chopped=is_chopped))


def _cues(captions: Sequence[Caption], pause: float) -> Iterator[_Cue]:
    """Yield the captions in which something is spoken."""
    before, shown = None, ""
    for caption, text in zip(captions, spoken([one.texts[0] for one in captions]), strict=True):
        if words := text.split():
            end = before.end if before else None
            follows = before is not None and (end is None or (caption.start or 0) - end <= pause)
            repeated = _repeated_word_count(shown, words) if follows and end is not None else 0
            yield _Cue(words, follows, repeated, caption)
            before, shown = caption, text


def _broken_share(cues: Sequence[_Cue], is_punctuated: bool, is_transcript: bool) -> float:
    """Return the share of the cues without a full stop that visibly break in mid-sentence.

    A first word such as "in" is weak evidence, because a recipe's step may start with it too.
    """
    unended = broken = hinted = 0
    for before, cue in itertools.pairwise(cues):
        last, first = before.words[-1], cue.words[0]
        rolls = is_transcript and 0 < cue.repeated < len(cue.words)
        if rolls or _trails_into(last, first):
            unended, broken = unended + 1, broken + 1
        elif not ends_sentence(last):
            unended += 1
            if _dangles(last) or (is_punctuated and _goes_on(cue.words)):
                broken += 1
            else:
                hinted += first.lower() in _CONTINUING
    return (broken + (hinted / 2 if broken or is_transcript else 0)) / max(unended, 1)


def _join(cues: Sequence[_Cue], *, is_punctuated: bool, is_chopped: bool) -> Iterator[Timed]:
    """Yield the cues' text, with those that continue one sentence joined."""
    sentence: list[str] = []
    start = end = None
    for cue in cues:
        words = cue.words[cue.repeated :]
        if sentence and words:
            last = sentence[-1]
            has_room = len(sentence) < (
                _MOST_PUNCTUATED if is_punctuated or _dangles(last) else _MOST_BARE
            )
            runs_on = cue.follows and (is_chopped or _dangles(last) or _goes_on(words))
            if has_room and _trails_into(last, words[0]):
                sentence[-1], words[0] = last.rstrip(".\u2026"), words[0].lstrip(".\u2026")
            elif not (has_room and runs_on) or ends_sentence(last):
                yield Timed(" ".join(sentence), start, end)
                sentence = []
        if words:
            start, end = start if sentence else cue.caption.start, cue.caption.end
        sentence += words
    yield Timed(" ".join(sentence), start, end)


def _dangles(word: str) -> bool:
    return word.lower() in _DANGLING or word.endswith(",")


def _goes_on(words: list[str]) -> bool:
    """Say whether a cue starts without a capital that would mark a new sentence."""
    first = words[0]
    return first[0].islower() or first[0].isdigit() or " ".join(words).isupper() or first == "I"


def _trails_into(last: str, first: str) -> bool:
    """Say whether a sentence runs on across an ellipsis, from the word `last` to `first`."""
    if first.startswith(_ELLIPSES):
        return last.endswith(_ELLIPSES) or not ends_sentence(last)
    return last.endswith(_ELLIPSES) and (first[0].islower() or (last + first[:2]).isupper())


def _repeated_word_count(before: str, words: list[str]) -> int:
    """Count the leading `words` that only repeat the end of the previous cue, `before`."""
    if words[0] not in before:
        return 0
    lines = [line.split() for line in before.splitlines()[-_LONGEST_REPEAT:]]
    shown = [word for line in lines for word in line]
    whole_lines = {sum(map(len, lines[first:])) for first in range(len(lines))}
    for count in range(min(len(shown), len(words), _LONGEST_REPEAT), 0, -1):
        if (count >= _LEAST_REPEAT or count in whole_lines) and shown[-count:] == words[:count]:
            return count
    return 0
