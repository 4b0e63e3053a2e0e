"""Turn a document's captions into sentences.

A cue is one timed piece of a subtitle track or transcript. Cues often break in mid-sentence, and
rolling captions repeat the end of the previous cue, so fragments are joined and repeats dropped.
"""

import re
import statistics
from collections.abc import Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption
from kbcomplete.corpus.sentences import as_sentences, split_sentences
from kbcomplete.corpus.words import word_set

_ENDED = re.compile(r"""[.!?\u2026\u266a\])]["'\u201d\u2019]?$""")
#: A cue that ends in one of these words has stopped in mid-sentence.
_DANGLING = word_set("a an the and or but of to with from at into as than my your their its our")
#: A silence of more seconds than this ends a sentence. The limit rises for long cues.
_PAUSE = 1.5
#: A cue with fewer words than this is a fragment.
_FEW = 4
#: Joining stops once a sentence has this many words, in text with and without punctuation.
_MOST_PUNCTUATED, _MOST_BARE = 80, 20
#: The fewest and the most words in a repeat. A repeat of whole lines may be shorter.
_LEAST_REPEAT, _LONGEST_REPEAT = 3, 60


def sentences_of(captions: Sequence[Caption]) -> list[str]:
    """Return one document's sentences, joining its captions if they all have a start time."""
    if len(captions) > 1 and all(
        isinstance(one.text, str) and one.start is not None for one in captions
    ):
        return [sentence for text in _join_cues(captions) for sentence in split_sentences(text)]
    return [sentence for caption in captions for sentence in _split_caption(caption.text)]


def _split_caption(text: str | list[str]) -> list[str]:
    if isinstance(text, str):
        return split_sentences(text)
    return [part for sentence in text for part in as_sentences(sentence)]


def _join_cues(captions: Sequence[Caption]) -> Iterator[str]:
    """Yield the captions' text, with those that continue one sentence joined.

    Only speech is joined. Timed descriptions of a video stay apart even without full stops, and are
    recognised by their slower pace: under one word a second.
    """
    texts = [str(one.text).split() for one in captions]
    durations = [one.end - (one.start or 0) for one in captions if one.end is not None]
    usual_duration, usual_words = (
        statistics.median(durations or [0]),
        statistics.median(map(len, texts)),
    )
    punctuated = any(_ENDED.search(words[-1]) and words[-1][-1] not in "])" for words in texts)
    is_fast = usual_words >= usual_duration if durations else punctuated
    is_speech = captions[0].is_cue or (is_fast and (punctuated or usual_words < _FEW))
    is_chopped = bool(durations) and is_fast and usual_words < _FEW
    pause = max(_PAUSE, usual_duration / 2)

    sentence: list[str] = []
    for before, caption, words in zip([None, *captions], captions, texts, strict=False):
        follows = before is not None and (
            before.end is None or (caption.start or 0) - before.end <= pause
        )
        if before and follows and is_speech and before.end is not None:
            words = words[_repeated_word_count(str(before.text), words) :]
        if sentence and words:
            last = sentence[-1]
            is_open = last.lower() in _DANGLING or last.endswith(",")
            runs_on = is_speech and (is_chopped or is_open or words[0][0].islower())
            has_room = len(sentence) < (_MOST_PUNCTUATED if punctuated or is_open else _MOST_BARE)
            if not (follows and runs_on and has_room) or _ENDED.search(last):
                yield " ".join(sentence)
                sentence = []
        sentence += words
    yield " ".join(sentence)


def _repeated_word_count(before: str, words: list[str]) -> int:
    """Count the leading `words` that only repeat the end of the previous cue, `before`."""
    lines = [line.split() for line in before.splitlines()[-_LONGEST_REPEAT:]]
    shown = [word for line in lines for word in line]
    whole_lines = {sum(map(len, lines[first:])) for first in range(len(lines))}
    for count in range(min(len(shown), len(words), _LONGEST_REPEAT), 0, -1):
        if (count >= _LEAST_REPEAT or count in whole_lines) and shown[-count:] == words[:count]:
            return count
    return 0
