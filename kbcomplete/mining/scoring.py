"""Scoring each distinct pair once."""

from collections.abc import Iterator

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import RELATIONS
from kbcomplete.mining.batching import Batcher
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.mining.windows import Windows
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.batch import PairBatch
from kbcomplete.model.device import prefetched
from kbcomplete.model.scorer import FactScorer
from kbcomplete.model.steps import score
from kbcomplete.progress import progress_bar
from kbcomplete.sequences import batches

#: Bounds the memory for features, which are cheaper the more pairs share a concept.
_PAIRS_A_CHUNK = 300_000
_PAIRS_A_BATCH = 2048


def score_pairs(
    bench: Workbench, network: FactScorer, around: Surroundings, pairs: Pairs
) -> Iterator[tuple[Array, Array]]:
    """Yields rows of `pairs`, and their confidences as [2, rows, relations]."""
    view = around.view(pairs.keys[:0])
    windows = Windows(bench.corpus, pairs, bench.table)
    order = windows.reading_order(pairs)

    def built() -> Iterator[tuple[Array, PairBatch]]:
        for chunk in batches(order, _PAIRS_A_CHUNK):
            batcher = Batcher(pairs[chunk], around, windows)
            for rows in batches(np.arange(len(chunk)), _PAIRS_A_BATCH):
                yield chunk[rows], batcher.batch(rows, view)
            del batcher  # before the next chunk's features are computed

    with progress_bar("Scoring", len(pairs), " pairs") as bar:
        for rows, batch in prefetched(built(), bench.device):
            yield rows, score(network, batch, bench.device).confidence().cpu().numpy()
            bar.update(len(rows))


def confidences(bench: Workbench, network: FactScorer, around: Surroundings, pairs: Pairs) -> Array:
    """[2, pairs, relations], for as many pairs as fit in memory."""
    result = np.empty((2, len(pairs), len(RELATIONS)), np.float32)
    for rows, confidence in score_pairs(bench, network, around, pairs):
        result[:, rows] = confidence
    return result


def confidences_without_own_edges(
    bench: Workbench, network: FactScorer, around: Surroundings, keys: Array
) -> Array:
    """Score pairs without text, each as if the graph lacked its edges and had all the others.

    The result, [2, pairs, relations], is the same for a pair whichever others are asked with it.
    A linked pair needs a mask, and so a batch, of its own.
    """
    pairs, is_linked = Pairs.without_text(keys), around.own_edge_counts(keys) > 0
    batcher = Batcher(pairs, around, Windows(None, pairs, bench.table))
    groups = [(rows, keys[:0]) for rows in batches(np.flatnonzero(~is_linked), _PAIRS_A_BATCH)]
    groups += [(row, keys[row]) for row in np.flatnonzero(is_linked)[:, None]]
    result = np.empty((2, len(keys), len(RELATIONS)), np.float32)
    for rows, masked in groups:
        scores = score(network, batcher.batch(rows, around.view(masked)), bench.device, exact=True)
        result[:, rows] = scores.confidence().cpu().numpy()
    return result
