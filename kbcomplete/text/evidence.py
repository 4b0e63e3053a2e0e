"""The sentences behind a pair's meetings."""

import functools

from kbcomplete.arrays import Array
from kbcomplete.text.corpus import Corpus
from kbcomplete.text.meetings import NO_MEETING, Meetings
from kbcomplete.text.sentences import tokenise


def evidence(corpus: Corpus, meetings: Array) -> list[list[str]]:
    """For each row of meetings, the sentence that holds both phrases or the two that do."""

    @functools.lru_cache(maxsize=1 << 17)
    def window(number: int) -> tuple[int, tuple[str, str, str]]:
        sentences = corpus.window(number)
        return len(tokenise(sentences[0])), (sentences[0], " ".join(sentences), sentences[-1])

    texts: list[list[str]] = [[] for _ in meetings]
    rows, _ = real = (meetings != NO_MEETING).nonzero()
    met = Meetings.unpack(meetings[real])
    columns = (column.tolist() for column in (rows, met.window, met.low_start, met.high_start))
    for row, number, one, other in zip(*columns, strict=True):
        middle, choices = window(number)
        text = choices[(one >= middle) + (other >= middle)]
        if text not in texts[row]:
            texts[row].append(text)
    return texts
