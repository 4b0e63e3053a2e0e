"""The graph's side of the evidence: two facts that lead from one end of a pair to the other."""

import numpy as np

from kbcomplete.arrays import Array, ranges
from kbcomplete.facts import RELATIONS, Triple
from kbcomplete.mining.people import names_a_group
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.model.edge_types import TYPED

MOST_PATHS = 3


def best_paths(around: Surroundings, keys: Array) -> list[list[str]]:
    """For each pair: paths of typed facts first, then those through the rarest concept."""
    ends = around.places(keys)
    paths = around.adjacency.paths(ends)
    counts = np.diff(paths.bounds)
    owners = paths.owners()
    rows, middles = np.unique(paths.middles, return_inverse=True)
    names = around.table.names_of(rows)
    shown = ~np.array(list(map(names_a_group, names)), bool)[middles]
    alphabetical = np.argsort(np.argsort(np.array(names, object)))[middles]
    typed = TYPED[paths.types // 2].sum(axis=0)
    rarity = around.path_weights(paths.middles)
    order = np.lexsort((alphabetical, -rarity, -typed, ~shown, owners))
    best = order[ranges(paths.bounds[:-1], counts.clip(max=MOST_PATHS))]
    best = best[shown[best]]

    texts: list[list[str]] = [[] for _ in keys]
    columns = (owners[best], middles[best], ends[owners[best]], paths.types.T[best])
    for owner, middle, places, types in zip(*(one.tolist() for one in columns), strict=True):
        steps = sorted(zip((around.names[place] for place in places), types, strict=True))
        texts[owner].append("; ".join(_fact(end, type_, names[middle]) for end, type_ in steps))
    return texts


def _fact(concept: str, edge_type: int, neighbour: str) -> str:
    head, tail = (concept, neighbour) if edge_type % 2 else (neighbour, concept)
    return " ".join(Triple(head, RELATIONS[edge_type // 2].name, tail).canonical())
