"""Links concepts by their texts, so that messages reach those which no fact leads to."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.corpus.words import FUNCTION_WORDS
from kbcomplete.features.subgraph import cosines_between
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.reading.stems import stems
from kbcomplete.util.arrays import Array, run_starts

#: Each concept has edges to this many with the closest vectors. These bounds on the cosine's rank
#: divide them into types.
_ALIKE, _RANK_BOUNDS = 40, (1, 3, 8)
#: A mention is the whole name, its end, another part of it, or the description's first, second or
#: a later one. It also has a type for the way back.
_MENTION_KINDS = 6
TEXT_TYPES = len(_RANK_BOUNDS) + 1 + 2 * _MENTION_KINDS
#: A phrase is taken to mention at most this many concepts of that name: those most like the text.
_MOST_SENSES, _MOST_COMPARED, _LONGEST_NAME, _WORDS_READ = 3, 50, 3, 40


class TextEdges(NamedTuple):
    #: [3, edges]: the source, a type below TEXT_TYPES, and the target.
    edges: Array
    #: [edges]: 0 for the likeliest of a source's alike concepts, of those that it mentions, and of
    #: those that mention it, and counting up from there.
    ranks: Array


def text_edges(graph: FactGraph, vectors: torch.Tensor) -> TextEdges:
    """Link each concept to those with the closest `vectors`, and to those that its text names."""
    count = min(_ALIKE, len(graph) - 1)
    closest = []
    for nodes in torch.arange(len(graph), device=vectors.device).split(512):
        cosines = (vectors[nodes] @ vectors.T).scatter_(1, nodes[:, None], -2)
        closest.append(cosines.topk(count).indices.cpu())
    sources, ranks = np.indices((len(graph), count)).reshape(2, -1)
    alike = np.stack([sources, np.digitize(ranks, _RANK_BOUNDS), torch.cat(closest).flatten()])

    phrases, sources, kinds, targets = np.array(list(_mentions(graph)), np.int64).reshape(-1, 4).T
    ends = torch.from_numpy(np.stack([sources, targets])).to(vectors.device)
    likeness = cosines_between(vectors, ends).cpu().numpy()
    kept = ranks_within(phrases, likeness) < _MOST_SENSES
    sources, kinds, targets = sources[kept], kinds[kept] + len(_RANK_BOUNDS) + 1, targets[kept]
    merit = likeness[kept] - 0.03 * kinds
    edges = [
        alike,
        np.stack([sources, kinds, targets]),
        np.stack([targets, kinds + _MENTION_KINDS, sources]),
    ]
    return TextEdges(
        np.hstack(edges), np.r_[ranks, ranks_within(sources, merit), ranks_within(targets, merit)]
    )


def _mentions(graph: FactGraph) -> Iterator[tuple[int, int, int, int]]:
    """Yield a number for each phrase in a node's text, the node, the kind, and a node so named."""
    named: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    phrase = 0
    for node, name in enumerate(graph.names):
        if name not in FUNCTION_WORDS and len(named[stems(name)]) < _MOST_COMPARED:
            named[stems(name)].append(node)
    for node, texts in enumerate(zip(graph.names, graph.descriptions, strict=True)):
        for is_description, text in enumerate(texts):
            words, found = (
                stems(" ".join(tokenise(text)[:_WORDS_READ]) if is_description else text),
                0,
            )
            for start in range(len(words)):
                ends = range(start + 1, min(len(words), start + _LONGEST_NAME) + 1)
                for end in (end for end in ends if words[start:end] in named):
                    in_name = 2 if end < len(words) else int(start > 0)
                    kind, phrase = 3 + min(found // 2, 2) if is_description else in_name, phrase + 1
                    yield from (
                        (phrase, node, kind, one) for one in named[words[start:end]] if one != node
                    )
                    found += 1


def ranks_within(groups: Array, merit: Array) -> Array:
    """Return each item's rank within its group, from 0 for the highest merit."""
    order = np.lexsort((-merit, groups))
    starts, ranks = run_starts(groups[order]), np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
    return ranks
