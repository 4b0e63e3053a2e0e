"""Keeps the queue informative: it drops repeats, and limits the guesses about any one concept."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.mining.protected_groups import personifies_a_colour
from kbcomplete.mining.repeats import Listed, Words, as_holding, plain_form, restates, uninflected
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.reading.stems import stems
from kbcomplete.util.arrays import Mask

#: A concept may be in _HUB_START guesses, and in one more for every _HUB_SPACING admitted.
_HUB_START, _HUB_SPACING = 5, 40
#: Phrases are synonyms from this cosine on. Other vectors than the default ones may put any two
#: related words close together, so they must be closer.
_SYNONYMOUS, _SYNONYMOUS_IN_OTHER_VECTORS = 0.85, 0.95
_BETWEEN_EVENTS = (
    "HasPrerequisite",
    "HasSubevent",
    "HasFirstSubevent",
    "HasLastSubevent",
    "Causes",
)
_ROWS_AT_ONCE = 10_000


def drop_repeats(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the rewordings and the vaguer forms of known facts."""
    if context.selection.unfiltered:
        return table
    known = _listed(context)
    for fact, rows in _known_facts(table, context):
        known.add(fact, rows)
    repeats = np.array([known.covers(*one) for one in _with_rows(table, context)], bool)
    return table.take(~(repeats | _follows_by_kind(table, context)))


def drop_repeats_of_stored(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the rewordings and the vaguer forms of other candidates that the graph has."""
    if context.selection.unfiltered:
        return table
    stored, row_of = _listed(context), context.subgraph.table.row_of_word
    for triple, one in context.stored.items():
        rows = (row_of[triple.head], row_of[triple.tail])
        stored.add(triple, rows, is_true=one.status != "rejected")
    is_new = [
        triple in context.stored or not stored.covers(triple, rows)
        for triple, rows in _with_rows(table, context)
    ]
    return table.take(np.array(is_new, bool))


def prefer_stated(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop an inferred triple that the corpus also states, in these words or in other forms.

    Without a judge to help it, a doubtful statement leaves the inferred triple its own chance.
    """
    selection, counts = context.selection, table.is_stated
    if not context.judge:
        counts = counts & (table[selection.measure] >= selection.stated_threshold)
    if not counts.any():
        return table
    forms = list(map(plain_form, context.triples(table)))
    stated = {forms[row] for row in np.flatnonzero(counts).tolist()}
    return table.take(table.is_stated | [form not in stated for form in forms])


def ration_guesses(table: CandidateTable, context: Context) -> CandidateTable:
    """Go down a ranked table and keep the rows that `Diversity` admits, until there are enough."""
    if context.selection.unfiltered:
        return table
    diversity, kept = Diversity(context.stored), []
    for part in table.parts(_ROWS_AT_ONCE):
        admitted = map(diversity.admits, context.triples(part), part.is_stated.tolist())
        kept.append(part.take(np.fromiter(admitted, bool)))
        if sum(map(len, kept)) >= context.selection.most:
            break
    return CandidateTable.concatenate(kept)


def merge_duplicates(table: CandidateTable, context: Context) -> CandidateTable:
    """Of a ranked table's near duplicates, keep the first. A stored candidate always stays."""
    if context.selection.unfiltered:
        return table
    queued, holdings, kept = _listed(context), set(), []
    for row, (triple, rows) in enumerate(_with_rows(table, context)):
        is_shown = (holding := as_holding(triple)) is not None and holding in holdings
        if triple in context.stored or not (is_shown or queued.covers(triple, rows)):
            queued.add(triple, rows)
            holdings.add(holding)
            kept.append(row)
    return table.take(np.array(kept, int))


class Diversity:
    """Decides which inferred triples join the queue, when they are offered best first.

    It admits one for a pair and its inflections, and few about any one concept. `stored` are the
    graph's candidates, whose pairs admit no other inferred triple. Neither does a stated one's.
    """

    def __init__(self, stored: Iterable[Triple]) -> None:
        self._stored = set(stored)
        self._taken = set(map(self._pair, self._stored))
        self._seen: set[frozenset[Words]] = set()
        self._admitted = 0
        self._uses: Counter[Words] = Counter()

    def admits(self, triple: Triple, is_stated: bool = False) -> bool:
        """Say whether the triple may join the queue, and count it if so."""
        pair = self._pair(triple)
        if is_stated:
            self._taken.add(pair)
            return True
        if pair in self._seen or (pair in self._taken and triple not in self._stored):
            return False
        self._seen.add(pair)
        # The graph model links any two names that look alike, so only events may share a word.
        look_alike = not set(stems(triple.head)).isdisjoint(stems(triple.tail))
        if restates(triple) if triple.relation in _BETWEEN_EVENTS else look_alike:
            return False
        allowance = _HUB_START + self._admitted // _HUB_SPACING
        if personifies_a_colour(triple) or any(self._uses[end] >= allowance for end in pair):
            return False
        self._admitted += 1
        self._uses.update(pair)
        return True

    @staticmethod
    def _pair(triple: Triple) -> frozenset[Words]:
        """Return a key for the triple's two ends that ignores their order and their inflections."""
        return frozenset([uninflected(triple.head), uninflected(triple.tail)])


def _listed(context: Context) -> Listed:
    is_default = context.subgraph.inputs.settings.vectors is None
    synonymous = _SYNONYMOUS if is_default else _SYNONYMOUS_IN_OTHER_VECTORS
    return Listed(context.subgraph.table.vectors.numpy(), synonymous)


def _with_rows(table: CandidateTable, context: Context) -> Iterator[tuple[Triple, tuple[int, int]]]:
    """Yield each row's triple, with the rows of its head's and its tail's vectors."""
    row_of = dict(zip(context.subgraph.names, context.subgraph.rows.tolist(), strict=True))
    return ((one, (row_of[one.head], row_of[one.tail])) for one in context.triples(table))


def _known_facts(
    table: CandidateTable, context: Context
) -> Iterator[tuple[Triple, tuple[int, int]]]:
    """Yield the facts about the table's concepts and their other word forms, in its relations."""
    subgraph, relations = context.subgraph, context.relations
    edges = np.hstack([subgraph.edges, subgraph.borrowed_edges])
    is_wanted = relations.typed | np.isin(np.arange(len(relations)), table["relation"])
    edges = edges[:, np.isin(edges[0], context.ends(table)) & is_wanted[edges[1] // 2]]
    ends = np.stack([subgraph.rows[edges[0]], edges[2]])
    heads, tails = np.where(edges[1] % 2, ends, ends[::-1])
    names = subgraph.table.names
    for head, number, tail in np.unique([heads, edges[1] // 2, tails], axis=1).T.tolist():
        yield Triple(names[head], relations[number].name, names[tail]), (head, tail)
        if relations[number].symmetric:
            yield Triple(names[tail], relations[number].name, names[head]), (tail, head)


def _follows_by_kind(table: CandidateTable, context: Context) -> Mask:
    """Say whether each triple's head has that relation to a kind of its tail.

    `dog IsA animal` follows from `dog IsA mammal` and `mammal IsA animal`.
    """
    leaving = context.relations.folded_types[2 * table["relation"].astype(int) + 1]
    owners, _, types, _ = (one.numpy() for one in context.subgraph.paths(context.ends(table)))
    is_a = 2 * context.relations.numbers["IsA"]
    following = owners[(types[0] == leaving[owners]) & (types[1] == is_a)]
    return np.isin(np.arange(len(table)), following)
