"""Label instances by looking up the training pairs, to show what memorising alone achieves."""

import numpy as np

from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST, TRAIN, Dataset
from kbcomplete.util.arrays import Indices, find


def lookup_labels(data: Dataset, parts: dict[str, Indices]) -> dict[str, Indices]:
    """Give each dev and test instance the training label of its ordered word pair, or else 0."""
    ordered = data.ends[0] << 32 | data.ends[1]
    seen, first = np.unique(ordered[parts[TRAIN]], return_index=True)
    found, indices = find(seen, ordered)
    labels = np.zeros(len(data), np.int64)
    labels[found] = data.labels[parts[TRAIN]][first[indices[found]]]
    return {part: labels[parts[part]] for part in (DEV, TEST)}
