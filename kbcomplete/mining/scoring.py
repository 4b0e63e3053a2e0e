"""Scoring each distinct pair once."""

from collections.abc import Iterator

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.mining.batching import Batcher, sampler_for
from kbcomplete.mining.models import Workbench
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.windows import Windows
from kbcomplete.model.scorer import FactScorer
from kbcomplete.model.steps import score
from kbcomplete.progress import progress_bar
from kbcomplete.sequences import batches

#: Bounds the memory for features, which are cheaper the more pairs share a concept.
_PAIRS_A_CHUNK = 400_000
_PAIRS_A_BATCH = 4096


def score_pairs(
    bench: Workbench, network: FactScorer, pairs: Pairs
) -> Iterator[tuple[Array, Array]]:
    """Yields rows of `pairs`, and their confidences as [2, rows, relations]."""
    sampler = sampler_for(bench.graph, bench.settings, pairs.keys[:0])
    windows = Windows(bench.text.corpus, pairs, bench.table)
    order = windows.reading_order(pairs)
    with progress_bar("Scoring", len(pairs), " pairs") as bar:
        for chunk in batches(order, _PAIRS_A_CHUNK):
            batcher = Batcher(pairs[chunk], sampler, bench.table, windows)
            for rows in batches(np.arange(len(chunk)), _PAIRS_A_BATCH):
                scores = score(network, batcher.batch(rows), bench.device)
                yield chunk[rows], scores.confidence().cpu().numpy()
                bar.update(len(rows))
