"""A table of the training pairs: what memorising alone achieves."""

import numpy as np

from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST, TRAIN, Dataset
from kbcomplete.util.arrays import Array, find


def lookup_labels(data: Dataset, parts: dict[str, Array]) -> dict[str, Array]:
    """The label that the two words had in training, in this order, or else None."""
    ordered = data.ends[0] << 32 | data.ends[1]
    seen, first = np.unique(ordered[parts[TRAIN]], return_index=True)
    found, places = find(seen, ordered)
    labels = np.zeros(len(data), np.int64)
    labels[found] = data.labels[parts[TRAIN]][first[places[found]]]
    return {part: labels[parts[part]] for part in (DEV, TEST)}
