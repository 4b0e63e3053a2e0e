"""Edge types: twice a relation's number, plus one where the fact leaves the concept."""

import numpy as np

from kbcomplete.facts import RELATIONS

EDGE_TYPES = 2 * len(RELATIONS)
SYMMETRIC = np.array([relation.symmetric for relation in RELATIONS])
#: Maps both directions of a symmetric relation to one type: which way it is stored means nothing.
FOLDED = np.arange(EDGE_TYPES) & ~np.repeat(SYMMETRIC, 2).astype(int)
