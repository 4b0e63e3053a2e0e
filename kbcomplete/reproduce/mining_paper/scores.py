"""The paper's measure."""

import numpy as np

from kbcomplete.util.arrays import Array


def micro_scores(predicted: Array, labels: Array) -> Array:
    """Precision, recall and F1 in percent, over all labels but 0, which is None."""
    right = np.count_nonzero((predicted == labels) & (labels > 0))
    said, true = np.count_nonzero(predicted), np.count_nonzero(labels)
    return 100 * right / np.maximum([said, true, (said + true) / 2], 1)
