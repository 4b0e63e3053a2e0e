"""Chooses the statements that are worth embedding, scoring and judging, by their text alone."""

import functools
import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from kbcomplete.corpus.words import word_set
from kbcomplete.facts import INFERRED, Triple
from kbcomplete.graph.candidates import StoredCandidate
from kbcomplete.mining.protected_groups import personifies_a_colour
from kbcomplete.mining.repeats import plain_form, restates
from kbcomplete.mining.stages.filters import is_worth_a_fact
from kbcomplete.mining.statement_odds import chances
from kbcomplete.reading.statements import Statement
from kbcomplete.settings import LOWEST_STATED_CHANCE, Selection

#: Captions say these of nearly anything, so they teach nothing. A general statement may mean them.
_TRIVIAL_TAILS = {
    "ReceivesAction": word_set(
        """
        combined prepared produced created formed seen viewed noticed observed chosen handed bought
        spent dressed colored situated manipulated
        """
    ),
    "CapableOf": word_set("arrive wait prepare commence conclude lean"),
    "UsedFor": word_set("dressing"),
    "HasProperty": word_set("local nearby prepare"),
    "AtLocation": word_set("location world"),
}


def usable_statements(statements: Sequence[Statement]) -> list[Statement]:
    """Drop those about a vague word or a protected group, and those that say nothing."""
    is_usable = functools.cache(is_worth_a_fact)
    return [
        one
        for one in statements
        if is_usable(one.triple.head) and is_usable(one.triple.tail)
        if not (restates(one.triple) or personifies_a_colour(one.triple))
        if one.triple.tail not in _TRIVIAL_TAILS.get(one.triple.relation, ()) or one.is_general
    ]


def likeliest_statements(
    statements: Sequence[Statement], selection: Selection, pending: Collection[Triple]
) -> list[Statement]:
    """Keep as many as the judge's budget allows, and those that are `pending` candidates."""
    if selection.basis == INFERRED:
        return []
    wanted = [
        one
        for one in usable_statements(statements)
        if not selection.relations or one.triple.relation in selection.relations
        if selection.new_concepts
        or not (one.features["head is new"] or one.features["tail is new"])
    ]
    by_text = chances(wanted, {})
    best = np.argsort(-by_text, kind="stable")[: selection.most_judged]
    lowest = min(
        LOWEST_STATED_CHANCE, 1 if selection.min_confidence is None else selection.min_confidence
    )
    chosen = {wanted[row].triple for row in best[by_text[best] >= lowest].tolist()}
    return [one for one in statements if one.triple in chosen or one.triple in pending]


def spelled_as_stored(
    statements: Sequence[Statement], stored: Mapping[Triple, StoredCandidate], corpus: str
) -> list[Statement]:
    """Give a statement the spelling of a pending candidate, so that it adds to its evidence.

    One that was inferred from this same `corpus` has been preferred to the statement already.
    """
    unstated = {
        triple
        for triple, one in stored.items()
        if one.status == "pending"
        and not (corpus in one.corpora and math.isnan(one.stated_estimate))
    }.difference(one.triple for one in statements)
    by_form = {(plain_form(one), one.relation): one for one in sorted(unstated)}
    return [
        one._replace(triple=by_form.pop((plain_form(one.triple), one.triple.relation), one.triple))
        if by_form and one.triple not in stored
        else one
        for one in statements
    ]
