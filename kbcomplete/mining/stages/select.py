"""Selects the queue: it applies thresholds, drops decided triples, ranks, and keeps the top."""

import numpy as np

from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.progress import log


def apply_threshold(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the triples below their relation's threshold, and warn if decisions put some there."""
    selection = context.selection
    by_relation = [selection.threshold(relation.name) for relation in context.relations]
    thresholds = np.array(by_relation)[table["relation"]]
    thresholds[table.is_stated] = selection.stated_threshold
    passes = table[selection.measure] >= thresholds
    if lost := int((~passes & (table["estimate"] >= thresholds)).sum()):
        log.warning(
            "Your %s decisions put %s triples below --min-confidence %s that the models alone "
            "put above it. Leave that option out to see them.",
            *(f"{context.calibration.decisions:,}", f"{lost:,}", selection.min_confidence),
        )
    return table.take(passes)


def drop_decided(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the triples that a reviewer has accepted or rejected."""
    decided = (triple for triple, stored in context.stored.items() if stored.status != "pending")
    index = FactIndex(context.numbered(decided), context.relations)
    is_decided = index.contains(table["head"], table["relation"], table["tail"])
    if is_decided.any():
        log.info("Left out %s triples that are decided already.", f"{is_decided.sum():,}")
    return table.take(~is_decided)


def rank(table: CandidateTable, context: Context) -> CandidateTable:
    """Sort by confidence, the highest first. Equal ones keep their order."""
    return table.take(np.argsort(-table["confidence"], kind="stable"))


def keep_top(table: CandidateTable, context: Context) -> CandidateTable:
    """Keep the first `top` rows."""
    return table.take(slice(context.selection.most))


def bounded(parts: list[CandidateTable], context: Context) -> list[CandidateTable]:
    """Drop the rows of an unfiltered ranking that can no longer reach its top, to save memory.

    A filtered table has one row a pair at most. It is left whole, as the queue may reach any row.
    So is one that has yet to be judged.
    """
    needed = context.selection.most + len(context.stored)
    if context.judge or not context.selection.unfiltered or sum(map(len, parts)) <= 2 * needed:
        return parts
    table = CandidateTable.concatenate(parts)
    return [table.take(table["confidence"] >= np.partition(table["confidence"], -needed)[-needed])]
