"""Drops the candidates that are not worth a reviewer's time, however confident the model is."""

import numpy as np

from kbcomplete.corpus.words import FUNCTION_WORDS, lemma, word_set
from kbcomplete.mining.protected_groups import names_a_group
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.arrays import find, run_starts

#: These are true of nearly anything, or nearly anything is true of them.
_VAGUE = word_set(
    """
    thing object item stuff place area part piece way kind type group act action activity event
    change move use make get go put take person people human individual fun life
    """
)
_OPPOSITES = ("Antonym", "DistinctFrom")


def drop_new_concepts(table: CandidateTable, context: Context) -> CandidateTable:
    """Under `--no-new-concepts`, drop the rows with an end that has no fact in the graph."""
    if context.selection.new_concepts:
        return table
    is_new = np.array([name in context.new_concepts for name in context.subgraph.names])
    return table.take(np.flatnonzero(~is_new[context.ends(table)].any(axis=1)))


def drop_unusable_concepts(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the rows with an end that is a needless plural, a vague word or a protected group."""
    if context.selection.unfiltered:
        return table
    names = context.subgraph.names
    degrees = dict(zip(names, context.subgraph.degrees.tolist(), strict=True))
    is_usable = np.array([_is_usable(name, degrees) for name in names])
    return table.take(np.flatnonzero(is_usable[context.ends(table)].all(axis=1)))


def drop_unmet_pairs(table: CandidateTable, context: Context) -> CandidateTable:
    """In a parsed corpus, drop the pairs that never meet as whole phrases in an assertion."""
    if not context.reading:
        return table
    return table.take(find(context.reading.meetings.pairs(), table.pair_keys())[0])


def drop_unsuited_mentions(table: CandidateTable, context: Context) -> CandidateTable:
    """In a parsed corpus, drop the triples whose ends meet only in the wrong parts of speech."""
    if not context.reading:
        return table
    triples = (table["head"], table["relation"], table["tail"])
    return table.take(context.reading.meetings.suit(*triples, context.relations))


def drop_linked_pairs(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the pairs that already have a fact of a specific relation, unlike RelatedTo.

    The model is trained with a pair's edges hidden, so it cannot judge a second relation.
    """
    if context.selection.unfiltered:
        return table
    return table.take(~context.known.links(table.pair_keys(), by=context.relations.typed))


def drop_known_facts(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the triples that the graph has, except for `predict`, which reports them too."""
    if context.selection.answers_question:
        return table
    return table.take(~context.known.contains(table["head"], table["relation"], table["tail"]))


def drop_contradicted(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop IsA between known opposites: a thing is no kind of its opposite."""
    if context.selection.unfiltered:
        return table
    opposing = np.array([relation.name in _OPPOSITES for relation in context.relations])
    is_contradicted = table["relation"] == context.relations.numbers["IsA"]
    is_contradicted[is_contradicted] = context.known.links(
        table.take(is_contradicted).pair_keys(), by=opposing
    )
    return table.take(~is_contradicted)


def keep_best_of_pair(table: CandidateTable, context: Context) -> CandidateTable:
    """Keep each pair's best triple, as the others would repeat or contradict it.

    It relies on `score` having put the rows of a pair next to one another.
    """
    if context.selection.unfiltered or not len(table):
        return table
    measure, starts = table[context.selection.measure], run_starts(table.pair_keys())
    best = np.repeat(np.maximum.reduceat(measure, starts), np.diff(starts, append=len(table)))
    return table.take(measure == best)


def is_worth_a_fact(name: str) -> bool:
    """Say whether a concept is neither a vague word nor a protected group."""
    is_vague = all(word in FUNCTION_WORDS or word in _VAGUE for word in map(lemma, name.split()))
    return not (is_vague or names_a_group(name))


def _is_usable(name: str, degrees: dict[str, int]) -> bool:
    *first, last = name.split()
    singular = " ".join([*first, lemma(last)])
    # A plural is needless if its singular has more facts. That drops `trees`, but not `scissors`.
    is_plural = last.endswith("s") and degrees.get(singular, -1) > degrees[name]
    return not is_plural and is_worth_a_fact(name)
