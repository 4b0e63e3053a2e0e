"""Has a language model judge the best-scored triples. Without a judge, these stages do nothing."""

from dataclasses import replace

import numpy as np

from kbcomplete.judge.combination import SCREENED, combined
from kbcomplete.mining.stages import diversify, select
from kbcomplete.mining.stages.calibrate import stated_chances
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.arrays import Array
from kbcomplete.util.progress import log

#: A triple passes the screen if its chance there is at least this share of the threshold.
_SCREENED_SHARE = 0.75


def shortlist(table: CandidateTable, context: Context) -> CandidateTable:
    """Keep as many triples as the judge's budget allows, the likeliest first, and any it proposed.

    The guesses that would be dropped later as too many are dropped now, before they cost anything.
    """
    if not context.judge:
        return table
    budget = context.selection.most_judged
    if "is_suggested" in table:
        suggested, table = (table.take(table["is_suggested"] == flag) for flag in (True, False))
    else:
        suggested = table.take(slice(0))
    wider = replace(context, selection=replace(context.selection, top=budget))
    stated, guessed = (select.rank(table.take(table.is_stated == one), context) for one in (1, 0))
    guessed = diversify.ration_guesses(guessed, wider)
    table = CandidateTable.concatenate([stated, guessed])
    if stated_rows := len(stated):
        # A score is far below the chance of being true, which is what a statement has.
        unjudged = _screened_guesses(guessed, np.zeros(len(guessed)), context)
        likelihood = np.r_[table["estimate"][:stated_rows], unjudged]
        table = table.take(np.argsort(-likelihood, kind="stable"))
    if len(table) >= budget and not context.selection.answers_question:
        log.info("Only the %s likeliest triples are judged.", f"{budget:,}")
    return CandidateTable.concatenate([table.take(slice(budget)), suggested])


def screen(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `screening`, from a much smaller model, and drop the rows far from passing."""
    lowest = _SCREENED_SHARE * min(map(context.selection.threshold, context.relations.numbers))
    if not (lowest and context.judge and context.judge.screener):
        return table
    screener, is_stated = context.judge.screener, table.is_stated
    verdicts, chances = np.zeros((2, len(table)))
    for rows, judge in ((is_stated, screener.for_statements), (~is_stated, screener)):
        verdicts[rows] = judge.verdicts(context.triples(table.take(rows)), context.relations)
    table = table.with_columns(screening=verdicts)
    chances[is_stated] = stated_chances(table.take(is_stated), context)
    chances[~is_stated] = _screened_guesses(table.take(~is_stated), verdicts[~is_stated], context)
    return table.take(chances >= lowest)


def add_verdicts(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `verdict`: the judge's log odds that each triple is true."""
    if not context.judge:
        return table
    verdicts = context.judge.verdicts(context.triples(table), context.relations)
    return table.with_columns(verdict=np.asarray(verdicts))


def _screened_guesses(table: CandidateTable, verdicts: Array, context: Context) -> Array:
    """Return the chances of inferred triples, given these verdicts of the quick judge."""
    names = [context.relations[number].name for number in table["relation"].tolist()]
    return combined(verdicts, table["score"], names, SCREENED)
