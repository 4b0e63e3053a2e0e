"""Propose facts between events, from the order in which many documents tell them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kbcomplete.corpus.documents import Passage
from kbcomplete.corpus.words import word_set
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.shard_reading import End, Link, Occurrence
from kbcomplete.util.arrays import Array, Indices, ranges

#: One document's order is chance, so at least this many must agree.
FEWEST_DOCUMENTS = 2
#: An order must be this many times as common as its reverse.
_ONE_SIDED = 3
#: Two events must meet this many times as often as they would by chance.
_LEAST_LIFT = 4
#: Only this many later actions follow one, which bounds the work in a very long sentence.
_MOST_FOLLOWERS = 24
#: These verbs name a whole activity, of which the events around it are steps.
_ACTIVITIES = word_set(
    "play make do build prepare ride practice perform celebrate install clean wash change decorate"
)
#: These verbs name what comes of an action, rather than what is done next.
_OUTCOMES = word_set(
    """
    win lose score fall fall_down fall_off crash break cheer clap applaud celebrate laugh cry smile
    land splash melt burn spill pop explode bleed sweat sink bounce knock knock_down scream
    """
)


def events_in_order(
    steps: Sequence[tuple[int, str]], document_of: Indices, lengths: Array
) -> Iterator[tuple[Link, list[Occurrence]]]:
    """Yield steps, prerequisites and results among actions in one sentence or in consecutive ones.

    `steps` are the corpus's actions in order, each with its sentence. `document_of` and `lengths`
    give each sentence's document and its number of tokens.
    """
    numbers: dict[str, int] = {}
    actions = np.array([numbers.setdefault(name, len(numbers)) for _, name in steps], np.int64)
    sentences, names = np.array([sentence for sentence, _ in steps], np.int64), list(numbers)
    documents = int(document_of[-1]) + 1
    told_in = np.bincount(np.unique(actions * documents + document_of[sentences]) // documents)

    one, other = _successions(actions, sentences, document_of)
    keys, pair, counts = np.unique(
        actions[one] * len(names) + actions[other], return_inverse=True, return_counts=True
    )
    first, then = np.divmod(keys, max(1, len(names)))
    is_related = counts * documents >= _LEAST_LIFT * told_in[first] * told_in[then]
    # In a few documents, nothing can be much more common than chance.
    is_related |= 2 * counts >= np.maximum(told_in[first], told_in[then])
    kept = ((counts >= FEWEST_DOCUMENTS) & is_related)[pair]

    passages = defaultdict(list)
    for before, after in zip(one[kept].tolist(), other[kept].tolist(), strict=True):
        start, end = int(sentences[before]), int(sentences[after])
        passages[actions[before], actions[after]].append(Passage(start, end - start + 1))
    count_of = dict(zip(keys.tolist(), counts.tolist(), strict=True))
    for (before, after), told in passages.items():
        is_ordered = len(told) >= _ONE_SIDED * count_of.get(after * len(names) + before, 0)
        for wording, link in _links(names[before], names[after], is_ordered):
            sizes = (int(lengths[first : first + count].sum()) for first, count in told)
            yield (
                link,
                [
                    Occurrence(passage, wording, 0, False, size, size // 2)
                    for passage, size in zip(told, sizes, strict=True)
                ],
            )


def _successions(actions: Indices, sentences: Indices, document_of: Indices) -> Indices:
    """Return [2, pairs]: a step and a later one, once for each two actions and each document."""
    after = np.arange(1, len(actions) + 1)
    followers = np.searchsorted(sentences, sentences + 2) - after
    followers = followers.clip(max=_MOST_FOLLOWERS)
    pairs = np.stack([np.repeat(after - 1, followers), ranges(after, followers)])
    documents, told = document_of[sentences[pairs]], actions[pairs]
    kept = (documents[0] == documents[1]) & (told[0] != told[1])
    _, first = np.unique(np.vstack([documents[0], told])[:, kept], axis=1, return_index=True)
    return np.asarray(pairs[:, kept][:, first])


def _links(before: str, after: str, is_ordered: bool) -> Iterator[tuple[str, Link]]:
    """Yield the facts that one action before another may show, each with its wording's name."""
    (verb, _, thing), (next_verb, _, next_thing) = before.partition(" "), after.partition(" ")
    first, then = End(Kind.ACTION, before), End(Kind.ACTION, after)
    # One verb with two objects is a list, and a verb without its object is the same event.
    if verb == next_verb:
        return
    if verb in _ACTIVITIES and thing:
        yield "HasSubevent order", Link(first, "HasSubevent", then)
    elif next_verb in _ACTIVITIES and next_thing:
        yield "HasSubevent order", Link(then, "HasSubevent", first)
    elif is_ordered and next_verb in _OUTCOMES:
        yield "Causes order", Link(first, "Causes", then)
    elif is_ordered:
        scope = "object" if thing and thing == next_thing else "order"
        yield f"HasPrerequisite {scope}", Link(then, "HasPrerequisite", first)
