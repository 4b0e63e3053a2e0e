"""A document's sentences: its captions, with fragments joined and rolling repeats dropped."""

import re
import statistics
from collections.abc import Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption
from kbcomplete.corpus.sentences import as_sentences, split_sentences
from kbcomplete.corpus.words import word_set

_ENDED = re.compile(r"""[.!?\u2026\u266a\])]["'\u201d\u2019]?$""")
#: No sentence ends in one of these.
_DANGLING = word_set("a an the and or but of to with from at into as than my your their its our")
#: In seconds. A longer silence ends a sentence.
_PAUSE = 1.5
#: In words: of a fragment; of joined cues, where the text has punctuation and where it has none.
_FEW, _MOST_PUNCTUATED, _MOST_BARE = 4, 80, 20
#: A repeat is whole lines of the cue before, or at least this many of its last words.
_LEAST_REPEAT, _LONGEST_REPEAT = 3, 60


def sentences_of(captions: Sequence[Caption]) -> list[str]:
    if len(captions) > 1 and all(
        isinstance(one.text, str) and one.start is not None for one in captions
    ):
        return [sentence for text in _joined(captions) for sentence in split_sentences(text)]
    return [sentence for caption in captions for sentence in _alone(caption.text)]


def _alone(text: str | list[str]) -> list[str]:
    if isinstance(text, str):
        return split_sentences(text)
    return [part for sentence in text for part in as_sentences(sentence)]


def _joined(captions: Sequence[Caption]) -> Iterator[str]:
    """Descriptions of a video stay apart even without full stops. They come slower than speech."""
    texts = [str(one.text).split() for one in captions]
    lengths = [one.end - (one.start or 0) for one in captions if one.end is not None]
    usual_length, usual_words = (
        statistics.median(lengths or [0]),
        statistics.median(map(len, texts)),
    )
    punctuated = any(_ENDED.search(words[-1]) and words[-1][-1] not in "])" for words in texts)
    is_fast = usual_words >= usual_length if lengths else punctuated
    is_speech = captions[0].is_cue or (is_fast and (punctuated or usual_words < _FEW))
    is_chopped = bool(lengths) and is_fast and usual_words < _FEW
    pause = max(_PAUSE, usual_length / 2)

    sentence: list[str] = []
    for before, caption, words in zip([None, *captions], captions, texts, strict=False):
        follows = before is not None and (
            before.end is None or (caption.start or 0) - before.end <= pause
        )
        if before and follows and is_speech and before.end is not None:
            words = words[_repeated(str(before.text), words) :]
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


def _repeated(before: str, words: list[str]) -> int:
    """How many of `words` only show the end of the cue before again."""
    lines = [line.split() for line in before.splitlines()[-_LONGEST_REPEAT:]]
    shown = [word for line in lines for word in line]
    whole_lines = {sum(map(len, lines[place:])) for place in range(len(lines))}
    for count in range(min(len(shown), len(words), _LONGEST_REPEAT), 0, -1):
        if (count >= _LEAST_REPEAT or count in whole_lines) and shown[-count:] == words[:count]:
            return count
    return 0
