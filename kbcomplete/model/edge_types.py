"""Edge types: twice a relation's number, plus one where the fact leaves the concept."""

import numpy as np

from kbcomplete.facts import RELATIONS

EDGE_TYPES = 2 * len(RELATIONS)
SYMMETRIC = np.array([relation.symmetric for relation in RELATIONS])
#: Maps both directions of a symmetric relation to one type: which way it is stored means nothing.
FOLDED = np.arange(EDGE_TYPES) & ~np.repeat(SYMMETRIC, 2).astype(int)
TYPED = np.array([relation.typed for relation in RELATIONS])
#: [2, 1, relations]: the triples of a pair. A symmetric one counts once, at the first end.
DISTINCT = np.stack([np.ones_like(SYMMETRIC), ~SYMMETRIC])[:, None]
