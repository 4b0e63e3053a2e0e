"""Scores candidates with the graph model, which reads each distinct pair once for all triples."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from kbcomplete.features.batching import Batcher
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import Subgraph
from kbcomplete.mining.table import ANY_RELATION, CandidateTable, Context
from kbcomplete.model import steps
from kbcomplete.model.device import prefetched
from kbcomplete.model.scorer import FactScorer
from kbcomplete.relations import RELATIONS
from kbcomplete.settings import LOWEST_SCORE_JUDGED
from kbcomplete.util.arrays import Array, Indices, Mask, PairKeys, pair_ends
from kbcomplete.util.progress import progress_bar
from kbcomplete.util.sequences import batches

#: Features are computed for this many pairs at once. They are cheaper the more pairs share a
#: concept, and this bounds their memory.
PAIRS_AT_ONCE = 300_000
_PAIRS_A_BATCH = 2048
#: If the lowest score that is kept is below this, a pair keeps most of its triples, so fewer pairs
#: fit in memory.
_LOW_SCORE = 0.01


def score(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `score`.

    In a table of pairs, each row becomes a row for each of its triples that has a wanted relation
    and could still reach the threshold. A table of triples keeps its rows.
    """
    keys, pair_of_row = np.unique(table.pair_keys(), return_inverse=True)
    scores = pair_scores(keys, context)
    if not (table["relation"] == ANY_RELATION).any():
        end = (table["head"] > table["tail"]).astype(int)
        return table.with_columns(score=scores[end, pair_of_row, table["relation"]])

    is_kept = wanted_triples(context) & (scores >= lowest_score(context))
    row, end, relation = is_kept[:, pair_of_row].transpose(1, 0, 2).nonzero()
    table = table.take(row)
    return table.with_columns(
        head=np.where(end, table["tail"], table["head"]),
        tail=np.where(end, table["head"], table["tail"]),
        relation=relation.astype(np.int16),
        score=scores[end, pair_of_row[row], relation],
    )


def pair_scores(keys: PairKeys, context: Context) -> Array:
    """Return [2, pairs, relations]: every score of these pairs, laid out as `score_pairs` does."""
    scores = np.empty((2, len(keys), len(context.relations)), np.float32)
    for pairs, its_scores in _scored_batches(keys, context):
        scores[:, pairs] = its_scores
    return scores


def rows_at_once(context: Context) -> int:
    """Return how many rows `score` should be given at a time."""
    most = PAIRS_AT_ONCE * len(RELATIONS) // len(context.relations)
    return most if lowest_score(context) >= _LOW_SCORE else most // 4


def score_pairs(
    subgraph: Subgraph, network: FactScorer, pairs: Pairs
) -> Iterator[tuple[Indices, Array]]:
    """Yield, for each batch, its rows of `pairs` and their scores as [2, rows, relations].

    The first dimension is the end that is the fact's head: the lower concept id, then the higher.
    """
    view, device = subgraph.view(pairs.keys[:0]), subgraph.inputs.device
    batcher = Batcher(pairs, subgraph, network.architecture)
    order = batcher.reading_order(np.arange(len(pairs)))
    built = ((rows, batcher.batch(rows, view)) for rows in batches(order, _PAIRS_A_BATCH))
    with progress_bar("Running the network", len(pairs), " pairs") as bar:
        for rows, batch in prefetched(built, device):
            yield rows, steps.score(network, batch, device).confidence().cpu().numpy()
            bar.update(len(rows))


def _scored_batches(keys: PairKeys, context: Context) -> Iterator[tuple[Indices, Array]]:
    """Yield scores as `score_pairs` does, with text if there is a corpus and the model reads it."""
    subgraph, network, text = context.subgraph, context.model.network, context.subgraph.inputs.text
    if not len(keys):
        return iter(())
    if context.selection.answers_question:
        return _score_without_own_edges(subgraph, network, keys)
    if text and context.model.reads_text:
        return score_pairs(subgraph, network, Pairs.with_any_text(text.counted, keys))
    return score_pairs(subgraph, network, Pairs.without_text(keys))


def _score_without_own_edges(
    subgraph: Subgraph, network: FactScorer, keys: PairKeys
) -> Iterator[tuple[Indices, Array]]:
    """Score pairs without text, each as if the graph lacked its edges and had all the others.

    A pair then gets the same scores whichever others are asked with it. A linked pair needs a
    mask, so it shares a batch only with pairs that its edges do not reach.
    """
    pairs, is_linked = Pairs.without_text(keys), subgraph.own_edge_counts(keys) > 0
    batcher = Batcher(pairs, subgraph, network.architecture)
    groups = [(rows, keys[:0]) for rows in batches(np.flatnonzero(~is_linked), _PAIRS_A_BATCH)]
    linked = np.flatnonzero(is_linked)
    groups += [(linked[rows], keys[linked[rows]]) for rows in _independent(keys[linked], subgraph)]
    for rows, masked in groups:
        batch = batcher.batch(rows, subgraph.view(masked))
        scores = steps.score(network, batch, subgraph.inputs.device, exact=True)
        yield rows, scores.confidence().cpu().numpy()


def _independent(keys: PairKeys, subgraph: Subgraph) -> Iterator[Indices]:
    """Yield groups of rows in which no pair's own edges are among another pair's inputs.

    With one hop, that holds for pairs that have no end in common. With more, each stands alone.
    """
    groups: defaultdict[int, list[int]] = defaultdict(list)
    first_free: Counter[int] = Counter()
    for row, (one, other) in enumerate(pair_ends(keys).tolist()):
        group = (
            row if subgraph.inputs.settings.hops > 1 else max(first_free[one], first_free[other])
        )
        first_free[one] = first_free[other] = group + 1
        groups[group].append(row)
    return (rows for group in groups.values() for rows in batches(np.array(group), _PAIRS_A_BATCH))


def wanted_triples(context: Context) -> Mask:
    """Return [2, 1, relations]: which of a pair's triples the user asks for."""
    selection, relations = context.selection, context.relations
    named = np.array([relation.name in selection.relations for relation in relations])
    wanted = named if selection.relations else selection.unfiltered | relations.typed
    return np.asarray(relations.distinct_triples & wanted)


def lowest_score(context: Context) -> float:
    """Return a score below which no triple can reach its threshold, even once it is calibrated."""
    threshold = min(map(context.selection.threshold, context.relations.numbers))
    if context.judge:
        return min(threshold, LOWEST_SCORE_JUDGED)
    if context.selection.min_confidence is None or context.selection.unfiltered:
        return threshold
    return min(threshold, context.calibration.lowest_score_for(threshold))
