"""From confidences to a ranked list of new triples."""

from collections.abc import Iterable, Mapping

import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.facts import RELATIONS, Triple
from kbcomplete.graph.candidates import Stored
from kbcomplete.mining.feedback import Feedback
from kbcomplete.mining.filters import Variety, contradicted, novelty
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.settings import Selection
from kbcomplete.mining.surroundings import Surroundings
from kbcomplete.model.edge_types import DISTINCT, TYPED
from kbcomplete.progress import log
from kbcomplete.sequences import batches

_SCORED = np.dtype(
    [("confidence", "f4"), ("score", "f4"), ("pair", "i8"), ("end", "i1"), ("relation", "i1")]
)


def choose(
    scored: Iterable[tuple[Array, Array]],
    keys: Array,
    around: Surroundings,
    known: KnownFacts,
    selection: Selection,
    stored: Mapping[Triple, Stored],
) -> tuple[Array, list[Triple]]:
    """The triples to propose, best first, and their records. `scored` is from `score_pairs`.

    A record has the `confidence`, the model's own `score`, the `pair` as a row of `keys`, the
    head's `end` in it, and the `relation`'s number.
    """
    keep = selection.top + len(stored) if selection.unfiltered else len(keys)
    ranked = _rank(scored, keys, known, selection, Feedback(stored), keep)
    variety = None if selection.unfiltered else Variety(stored)
    scores = ranked["score"]
    rows: list[int] = []
    triples: list[Triple] = []
    decided = 0
    for part in batches(np.arange(len(ranked))):
        ends, relations = around.places(keys[ranked["pair"][part]]), ranked["relation"][part]
        ends = np.where(ranked["end"][part, None], ends[:, ::-1], ends)
        kinds = novelty(around, ends, relations.astype(int)) if variety else np.zeros_like(part)
        columns = (part.tolist(), ends.tolist(), relations.tolist(), kinds.tolist())
        for row, (head, tail), relation, kind in zip(*columns, strict=True):
            triple = Triple(around.names[head], RELATIONS[relation].name, around.names[tail])
            triple = triple.canonical()
            undecided = triple not in stored or stored[triple].status == "pending"
            decided += not undecided
            if undecided and (variety is None or variety.admits(triple, kind, scores[row])):
                rows.append(row)
                triples.append(triple)
        if len(rows) >= selection.top:
            break
    if decided:
        log.info("Left out %s triples that are decided already.", f"{decided:,}")
    return ranked[rows[: selection.top]], triples[: selection.top]


def _rank(
    scored: Iterable[tuple[Array, Array]],
    keys: Array,
    known: KnownFacts,
    selection: Selection,
    feedback: Feedback,
    keep: int,
) -> Array:
    """The `keep` most confident unknown triples, best first."""
    named = np.array([relation.name in selection.relations for relation in RELATIONS])
    wanted = DISTINCT & (named if selection.relations else selection.unfiltered | TYPED)
    floors = np.array([selection.threshold(relation.name) for relation in RELATIONS])
    parts, held, cutoff, lost_to_decisions = [np.empty(0, _SCORED)], 0, 0.0, 0
    for rows, score in scored:
        confidence = feedback.confidence(score)
        # The default thresholds hold for the model's own score, so that decisions only reorder.
        measure = score if selection.min_confidence is None else confidence
        listed = known.of(keys[rows])
        allowed = wanted & ~listed
        if not selection.unfiltered:
            allowed &= ~contradicted(listed)
            allowed &= measure == (measure * allowed).max(axis=(0, 2), keepdims=True)
        lost_to_decisions += int((allowed & (score >= floors) & (measure < floors)).sum())
        allowed &= (measure >= floors) & (confidence >= cutoff)
        end, row, relation = allowed.nonzero()
        columns = [confidence[allowed], score[allowed], rows[row], end, relation]
        parts.append(np.rec.fromarrays(columns, _SCORED))
        held += len(row)
        if held > 2 * keep:
            parts, held = [_best(parts, keep)], keep
            cutoff = parts[0]["confidence"][-1]
    if lost_to_decisions:
        log.warning(
            "Your %s decisions put %s triples below --min-confidence %s that the model alone "
            "scores above it. Leave that option out to see them.",
            *(f"{feedback.decisions:,}", f"{lost_to_decisions:,}", selection.min_confidence),
        )
    return _best(parts, keep)


def _best(parts: list[Array], keep: int) -> Array:
    triples = np.concatenate(parts)
    return triples[np.argsort(-triples["confidence"], kind="stable")[:keep]]
