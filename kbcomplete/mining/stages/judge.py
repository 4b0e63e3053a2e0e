"""Has a language model judge the likeliest triples. Without a judge, these stages do nothing."""

from dataclasses import replace

import numpy as np

from kbcomplete.judge.combination import SCREENED, combined
from kbcomplete.mining.stages import diversify, select
from kbcomplete.mining.stages.calibrate import stated_chances
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.arrays import Array, Mask
from kbcomplete.util.progress import log

#: A triple passes the screen if its chance there is at least this share of the threshold.
_SCREENED_SHARE = 0.75
#: From this chance on, the default judge would seldom change what the screen makes of a statement.
_SURE_CHANCE = 0.92
#: Many captions only look general. Their wording and score give them a lower chance than this.
_PLAINLY_SAID = 0.35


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
    # What is judged must not depend on what is stored, or mining again would go deeper each time.
    wider = replace(context, selection=replace(context.selection, top=budget), stored={})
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


def screen_guesses(table: CandidateTable, context: Context) -> CandidateTable:
    """Drop the inferred triples that a much smaller model puts well below the threshold."""
    if not ((lowest := _lowest_chance(context)) and context.judge and context.judge.screener):
        return table
    passes, guesses = table.is_stated, table.take(~table.is_stated)
    verdicts = context.judge.screener.verdicts(context.triples(guesses), context.relations)
    passes[~passes] = _screened_guesses(guesses, np.array(verdicts), context) >= lowest
    return table.take(passes)


def screen_statements(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `screening` for stated triples, and drop those well below the threshold.

    The small model does not know rare words, so it may not drop a general statement.
    """
    if not (context.reading and context.judge and context.judge.statement_screener):
        return table
    stated, verdicts = table.take(table.is_stated), np.full(len(table), np.nan)
    screener = context.judge.statement_screener
    verdicts[table.is_stated] = screener.verdicts(context.triples(stated), context.relations)
    table = table.with_columns(screening=verdicts)
    return table.take(_is_between(_lowest_chance(context), np.inf, table, context))


def add_verdicts(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the column `verdict`: the judge's log odds that each triple is true.

    It is NaN for a statement that the screen is sure of, or that this same model has screened.
    """
    if not context.judge:
        return table
    is_asked = np.ones(len(table), bool)
    if "screening" in table:
        is_unsure = _is_between(0, _SURE_CHANCE, table, context)
        is_asked = is_unsure if context.judge.screener else ~table.is_stated
    verdicts = np.full(len(table), np.nan)
    triples = context.triples(table.take(is_asked))
    verdicts[is_asked] = context.judge.verdicts(triples, context.relations)
    return table.with_columns(verdict=verdicts)


def _lowest_chance(context: Context) -> float:
    return _SCREENED_SHARE * min(map(context.selection.threshold, context.relations.numbers))


def _is_between(low: float, high: float, table: CandidateTable, context: Context) -> Mask:
    """Mark the statements with a chance in this range, the general ones, and all inferred rows."""
    stated, marks = table.take(table.is_stated), ~table.is_stated
    chances = stated_chances(stated, context)
    is_general = np.array([one.is_general for one in context.statements(stated)], bool)
    is_general &= stated["estimate"] >= _PLAINLY_SAID
    marks[table.is_stated] = is_general | ((low <= chances) & (chances < high))
    return marks


def _screened_guesses(table: CandidateTable, verdicts: Array, context: Context) -> Array:
    """Return the chances of inferred triples, given these verdicts of the quick judge."""
    names = [context.relations[number].name for number in table["relation"].tolist()]
    return combined(verdicts, table["score"], names, SCREENED)
