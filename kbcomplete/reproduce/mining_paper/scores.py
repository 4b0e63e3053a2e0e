"""Compute the paper's metrics: micro-averaged precision, recall and F1."""

import numpy as np

from kbcomplete.util.arrays import Array, Indices


def micro_scores(predicted: Indices, labels: Indices) -> Array:
    """Return precision, recall and F1 in percent, over all labels but 0, which is None."""
    right = np.count_nonzero((predicted == labels) & (labels > 0))
    positive, true = np.count_nonzero(predicted), np.count_nonzero(labels)
    return 100 * right / np.maximum([positive, true, (positive + true) / 2], 1)
