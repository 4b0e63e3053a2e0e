"""From confidences to a ranked list of new triples."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from kbcomplete.arrays import Array, pair_ends
from kbcomplete.facts import RELATIONS, Triple
from kbcomplete.mining.filters import contradicted
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.settings import Selection
from kbcomplete.model.edge_types import SYMMETRIC

_SCORED = np.dtype([("confidence", "f4"), ("pair", "i8"), ("end", "i1"), ("relation", "i1")])


def wanted_relations(selection: Selection) -> Array:
    """[relations]: whether each may be proposed."""
    if selection.relations:
        return np.array([relation.name in selection.relations for relation in RELATIONS])
    return np.array([selection.unfiltered or relation.typed for relation in RELATIONS])


def rank(
    scored: Iterable[tuple[Array, Array]],
    keys: Array,
    known: KnownFacts,
    selection: Selection,
    keep: int,
) -> Array:
    """The `keep` most confident unknown triples, best first. `scored` is from `score_pairs`."""
    wanted = np.stack([wanted_relations(selection)] * 2)[:, None]
    wanted[1, :, SYMMETRIC] = False  # one triple, not two
    parts, held, floor = [np.empty(0, _SCORED)], 0, selection.min_confidence
    for rows, confidence in scored:
        listed = known.of(keys[rows])
        allowed = wanted & ~listed & (confidence >= np.float64(floor))
        if not selection.unfiltered:
            allowed &= ~contradicted(listed)
            allowed &= confidence == (confidence * allowed).max(axis=(0, 2), keepdims=True)
        end, row, relation = allowed.nonzero()
        parts.append(np.rec.fromarrays([confidence[allowed], rows[row], end, relation], _SCORED))
        held += len(row)
        if held > 2 * keep:
            parts, held = [_best(parts, keep)], keep
            floor = float(parts[0]["confidence"][-1])
    return _best(parts, keep)


def _best(parts: list[Array], keep: int) -> Array:
    triples = np.concatenate(parts)
    return triples[np.argsort(-triples["confidence"], kind="stable")[:keep]]


def as_triples(
    ranked: Array, keys: Array, names: Mapping[int, str]
) -> Iterator[tuple[Triple, float, int]]:
    """Each with its confidence and its pair's row."""
    ends = pair_ends(keys[ranked["pair"]])
    heads, tails = np.where(ranked["end"], ends.T[::-1], ends.T).tolist()
    columns = (ranked[name].tolist() for name in ("relation", "confidence", "pair"))
    for head, tail, relation, confidence, pair in zip(heads, tails, *columns, strict=True):
        yield (
            Triple(names[head], RELATIONS[relation].name, names[tail]).canonical(),
            confidence,
            pair,
        )
