"""Adds the reasons for each candidate: paths in the graph, and sentences of the corpus."""

import functools
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from kbcomplete.facts import EvidenceSource, Triple
from kbcomplete.mining.protected_groups import names_a_group
from kbcomplete.mining.statement_odds import best_passages
from kbcomplete.mining.table import NOT_STATED, CandidateTable, Context
from kbcomplete.model.adjacency import Paths
from kbcomplete.reading.evidence import Evidence
from kbcomplete.reading.support import Support
from kbcomplete.relations import RelationSet
from kbcomplete.util.arrays import Array, Indices, ranges

MOST_PATHS = MOST_TEXTS = 3
#: A corpus may repeat one caption many thousand times, so only this many are looked at.
_MOST_COMPARED = 50


def add_paths(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `paths`: pairs of known facts that lead from one end to the other."""
    keys, pair_of_row = np.unique(table.pair_keys(), return_inverse=True)
    subgraph, ends = context.subgraph, context.subgraph.node_indices(keys)
    names, degrees = subgraph.table.names, subgraph.table.degrees
    texts = path_texts(subgraph.paths(ends), subgraph.rows[ends], names, degrees, context.relations)
    return table.with_columns(paths=_column(texts)[pair_of_row])


def add_evidence(table: CandidateTable, context: Context) -> CandidateTable:
    """Where there is a corpus, add the columns `support`, `evidence` and `sources`.

    If the corpus was parsed, also add `documents`: the numbers of those that `support` counts.
    """
    if not (text := context.subgraph.inputs.text):
        return table
    names = [context.relations[number].name for number in table["relation"].tolist()]
    if context.reading:
        rows = zip(*(table[name].tolist() for name in ("statement", "head", "tail")), strict=True)
        passages = [
            best_passages(context.reading.statements[statement])
            if statement != NOT_STATED
            else context.reading.meetings.passages(head, relation, tail)
            for (statement, head, tail), relation in zip(rows, names, strict=True)
        ]
        documents = [
            np.unique(text.corpus.document_of[[one.first for one in its]]) for its in passages
        ]
        support = Support(text).in_documents(documents, [[]] * len(table), {})
        table = table.with_columns(documents=_column(documents))
    else:
        keys, pair_of_row = np.unique(table.pair_keys(), return_inverse=True)
        counted = np.searchsorted(text.counted.keys, keys)
        evidence = Evidence(text.corpus, text.counted.mention_pairs[counted])
        passages = list(map(evidence.of, pair_of_row.tolist(), names))
        support = Support(text).of(counted)[pair_of_row]
    quote = functools.lru_cache(maxsize=1 << 17)(text.corpus.quote)
    quoted = [_distinct(map(quote, its)) for its in passages]
    return table.with_columns(
        support=support,
        evidence=_column(list(one) for one in quoted),
        sources=_column(list(one.values()) for one in quoted),
    )


def _distinct(quotes: Iterable[tuple[str, EvidenceSource]]) -> dict[str, EvidenceSource]:
    """Return the first few different texts with their sources, each from another document."""
    kept: dict[str, EvidenceSource] = {}
    for text, source in itertools.islice(quotes, _MOST_COMPARED):
        is_told = any(
            (source.file, source.document) == (one.file, one.document) for one in kept.values()
        )
        if text not in kept and not is_told:
            kept[text] = source
        if len(kept) == MOST_TEXTS:
            break
    return kept


def _column(lists: Iterable[object]) -> Array:
    """Return a one-dimensional array with a list in each cell."""
    return np.fromiter(lists, object)


def path_texts(
    paths: Paths, ends: Indices, names: Sequence[str], degrees: Array, relations: RelationSet
) -> list[list[str]]:
    """Return each pair's best two-hop paths as text, up to MOST_PATHS of them.

    Paths with more typed facts come first, then those whose middle concept has fewer facts. Paths
    through a protected group are left out. `ends` is [pairs, 2] rows of `names` and `degrees`.
    """
    owners, _, edge_types, middle_rows = (one.numpy() for one in paths)
    counts = np.bincount(owners, minlength=len(ends))
    rows, middles = np.unique(middle_rows, return_inverse=True)
    middle_names = [names[row] for row in rows.tolist()]
    shown = ~np.array(list(map(names_a_group, middle_names)), bool)[middles]
    alphabetical = np.argsort(np.argsort(np.array(middle_names, object)))[middles]
    typed = relations.typed[edge_types // 2].sum(axis=0)
    order = np.lexsort((alphabetical, degrees[middle_rows], -typed, ~shown, owners))
    best = order[ranges(np.cumsum(counts) - counts, counts.clip(max=MOST_PATHS))]
    best = best[shown[best]]

    texts: list[list[str]] = [[] for _ in ends]
    columns = (owners[best], middles[best], ends[owners[best]], edge_types.T[best])
    for owner, middle, nodes, types in zip(*(one.tolist() for one in columns), strict=True):
        steps = sorted(zip((names[node] for node in nodes), types, strict=True))
        texts[owner].append(
            "; ".join(_fact(end, type_, middle_names[middle], relations) for end, type_ in steps)
        )
    return texts


def _fact(concept: str, edge_type: int, neighbour: str, relations: RelationSet) -> str:
    """Return an edge of `concept` as the text `head Relation tail`."""
    head, tail = (concept, neighbour) if edge_type % 2 else (neighbour, concept)
    return " ".join(Triple(head, relations[edge_type // 2].name, tail).canonical(relations))
