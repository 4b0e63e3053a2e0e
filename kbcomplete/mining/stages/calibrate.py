"""Turns the graph model's scores and the judge's verdicts into confidences."""

from kbcomplete.judge.combination import ASKED, MINED, combined
from kbcomplete.mining.shortlist import POPULARITY
from kbcomplete.mining.statement_odds import OPINIONS, chances
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.util.arrays import Array


def discount_rare_concepts(table: CandidateTable, context: Context) -> CandidateTable:
    """For `predict`, lower the scores of the triples that have an end with few facts.

    Training draws concepts by their number of facts, so the model overrates rare ones. Each end
    multiplies the score by min(1, 7 * (1 + degree) / sqrt(facts)) ** POPULARITY, which on a graph
    of 500,000 facts reaches 1 at a degree of 100. The pair's own edges do not count.
    """
    if not context.selection.answers_question:
        return table
    subgraph = context.subgraph
    own_edges = subgraph.own_edge_counts(table.pair_keys())[:, None] // 2
    degrees = subgraph.degrees[context.ends(table)] - own_edges
    commonness = ((1 + degrees) * 7 / subgraph.inputs.state.facts**0.5).clip(max=1)
    return table.with_columns(score=table["score"] * commonness.prod(axis=1) ** POPULARITY)


def calibrate(table: CandidateTable, context: Context) -> CandidateTable:
    """Add the columns `estimate` and `confidence`, from the opinions that the table has so far.

    The confidence follows reviewers' decisions once enough exist, except in a raw ranking.
    """
    estimate = table["score"]
    if "verdict" in table:
        names = [context.relations[number].name for number in table["relation"].tolist()]
        origin = ASKED if context.selection.answers_question else MINED
        estimate = combined(table["verdict"], table["score"], names, origin)
    if table.is_stated.any():
        estimate = estimate.astype(float)
        estimate[table.is_stated] = stated_chances(table.take(table.is_stated), context)
    if context.selection.unfiltered:
        return table.with_columns(estimate=estimate, confidence=estimate)
    confidence = context.calibration.confidence(estimate, table["relation"])
    return table.with_columns(estimate=estimate, confidence=confidence)


def stated_chances(table: CandidateTable, context: Context) -> Array:
    """Return the chance that each row of a table of stated triples is true."""
    opinions = {name: table[name] for name in OPINIONS if name in table}
    return chances(context.statements(table), opinions)
