"""Learn more wordings from the sentences of a corpus that express facts which the graph has."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.shard_reading import Link, Occurrence
from kbcomplete.reading.wordings import kinds_of_ends
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Mask, pair_keys

#: What the fitted weights call every learned wording.
LEARNED = "learned"
#: A pattern is a wording of a relation if it joins the ends of at least this many of its facts, and
#: these are at least this share of the pairs of concepts that it joins.
FEWEST_FACTS, LEAST_SHARE = 3, 0.2


def in_learned_wordings(
    unexplained: Mapping[Link, list[Occurrence]],
    linker: Linker,
    known: FactIndex,
    relations: RelationSet,
    wanted: Mask,
) -> Iterator[tuple[Link, list[Occurrence]]]:
    """Yield what the corpus states by patterns such as `roost subj in`, which it has taught.

    `wanted` marks the relations whose wordings are learned.
    """
    by_pattern = defaultdict(list)
    for link in unexplained:
        by_pattern[link.relation].append(link)
    joins_things = [all(Kind.THING in end for end in kinds_of_ends(one.name)) for one in relations]
    for links in by_pattern.values():
        if len(links) <= FEWEST_FACTS:
            continue
        named = ([linker.named_by(end.name.split()) for end in link[::2]] for link in links)
        ids = np.array([(one[0], other[0]) for one, other in named if one and other], int)
        heads, tails = ids.reshape(-1, 2).T
        facts = known.of(pair_keys(heads, tails)) & wanted & joins_things
        counts = np.where((heads > tails)[:, None], facts[::-1], facts).sum(axis=1)
        is_reversed, relation = np.unravel_index(counts.argmax(), counts.shape)
        if counts.max() < max(FEWEST_FACTS, LEAST_SHARE * len(heads)):
            continue
        for link in links:
            head, tail = (link.tail, link.head) if is_reversed else (link.head, link.tail)
            occurrences = [one._replace(wording=LEARNED) for one in unexplained[link]]
            yield Link(head, relations[relation].name, tail), occurrences
