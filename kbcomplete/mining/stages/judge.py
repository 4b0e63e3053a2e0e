"""Has a language model judge the best-scored triples. Without a judge, these stages do nothing."""

from dataclasses import replace

import numpy as np

from kbcomplete.judge.combination import SCREENED, combined
from kbcomplete.mining.stages import diversify, select
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.progress import log

#: A triple passes the screen if its chance there is at least this share of the threshold.
_SCREENED_SHARE = 0.75


def shortlist(table: CandidateTable, context: Context) -> CandidateTable:
    """Keep as many triples as the judge's budget allows: the best-scored, and any it proposed.

    Those that would be dropped later as repeats are dropped now, before they cost anything.
    """
    if not context.judge:
        return table
    budget = context.selection.most_judged
    if "is_suggested" in table:
        suggested, table = (table.take(table["is_suggested"] == flag) for flag in (True, False))
    else:
        suggested = table.take(slice(0))
    wider = replace(context, selection=replace(context.selection, top=budget))
    for stage in (select.rank, diversify.diversify, select.keep_top):
        table = stage(table, wider)
    if len(table) == budget and not context.selection.answers_question:
        log.info("Only the %s triples that the graph model rates best are judged.", f"{budget:,}")
    return CandidateTable.concatenate([table, suggested])


def screen(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the triples that a much smaller language model puts well below the threshold."""
    lowest = _SCREENED_SHARE * min(map(context.selection.threshold, context.relations.numbers))
    if not (lowest and context.judge and context.judge.screener):
        return table
    triples = context.triples(table)
    verdicts = np.array(context.judge.screener.verdicts(triples, context.relations))
    chances = combined(verdicts, table["score"], [one.relation for one in triples], SCREENED)
    return table.take(chances >= lowest)


def add_verdicts(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `verdict`: the judge's log odds that each triple is true."""
    if not context.judge:
        return table
    verdicts = context.judge.verdicts(context.triples(table), context.relations)
    return table.with_columns(verdict=np.asarray(verdicts))
