"""Does hard-negative sampling: it chooses the unlinked pairs that are worth training on.

Nearly all are plainly unrelated. A regression on a few cheap features finds the others, and each
pair's rate of being drawn goes into the loss, so the model's probabilities stay unbiased.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from kbcomplete.features.pair_summaries import summaries
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import Subgraph
from kbcomplete.util.arrays import Array, Mask

_MOST_FITTED_PER_CLASS = 30_000
#: A pair's rate follows its odds to this power, which is below 1 so that easy pairs are drawn too.
_FOCUS = 0.75
_LOWEST_RATE = 1e-3


def sampling_rates(
    pairs: Pairs, linked: Mask, subgraph: Subgraph, wanted: int, random: np.random.Generator
) -> Array:
    """Return [pairs]: the probability with which to draw each pair, if it is unlinked.

    A rate is c * exp(_FOCUS * the regression's logit), clipped to [_LOWEST_RATE, 1], where c is set
    to draw about `wanted` unlinked pairs. Linked pairs get one too, for their sampling shift.
    """
    if linked.all() or not linked.any() or wanted >= (~linked).sum():
        return np.ones(len(pairs))
    features = summaries(pairs, linked, subgraph)
    fitted = np.concatenate(
        [
            random.permutation(np.flatnonzero(linked == label))[:_MOST_FITTED_PER_CLASS]
            for label in (False, True)
        ]
    )
    regression = LogisticRegression(solver="newton-cholesky")
    regression.fit(features[fitted].astype(float), linked[fitted])
    rates = np.exp(_FOCUS * regression.decision_function(features).clip(-30, 30))
    for _ in range(10):
        rates *= wanted / rates[~linked].clip(max=1).sum()
    return np.asarray(rates.clip(_LOWEST_RATE, 1))
