"""Drops the pairs that are hopeless before the graph model reads them, where that saves time."""

import numpy as np

from kbcomplete.features.pair_summaries import summaries
from kbcomplete.features.pairs import Pairs
from kbcomplete.mining.stages import score
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.arrays import scramble
from kbcomplete.util.progress import log

#: A table is screened only if it is at least this long, as the sample has to be scored in full.
_FEWEST_PAIRS, _SAMPLE = 250_000, 60_000
#: The threshold must be at least this high. Too many pairs reach a lower one, as a judge's is.
_LEAST_THRESHOLD = 0.1
#: The screen keeps this share of the sample's pairs that reach half the threshold. Those that reach
#: all of it are too few to go by, and are lost more seldom.
_RECALL, _FEWEST_GOOD = 0.99, 200


def screen_pairs(table: CandidateTable, context: Context) -> CandidateTable:
    """Keep the pairs that a regression on cheap features gives a chance to reach the threshold.

    The regression is fitted to the model's own scores of a sample, so it suits any model.
    """
    threshold = score.lowest_score(context)
    if len(table) < _FEWEST_PAIRS or threshold < _LEAST_THRESHOLD:
        return table
    keys = table.pair_keys()
    sample = np.flatnonzero(scramble(keys) < _SAMPLE / len(keys))
    best = (score.pair_scores(keys[sample], context) * score.wanted_triples(context)).max((0, 2))
    is_good = best >= threshold / 2
    if is_good.sum() < _FEWEST_GOOD:
        return table

    from sklearn.linear_model import LogisticRegression

    text = context.subgraph.inputs.text
    pairs = Pairs.with_any_text(text.counted, keys) if text else Pairs.without_text(keys)
    features = summaries(pairs, context.known.links(keys), context.subgraph)
    regression = LogisticRegression(solver="newton-cholesky")
    odds = regression.fit(features[sample].astype(float), is_good).decision_function(features)
    is_kept = odds >= np.quantile(odds[sample[is_good]], 1 - _RECALL)
    is_kept[sample[is_good]] = True
    log.info("Scoring the %s likeliest of %s pairs.", f"{is_kept.sum():,}", f"{len(table):,}")
    return table.take(is_kept)
