"""Turns the graph model's scores into confidences."""

from kbcomplete.mining.shortlist import POPULARITY
from kbcomplete.mining.table import CandidateTable, Context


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
    """Add the column `confidence`: the score, adjusted to reviewers' decisions if enough exist."""
    confidence = context.calibration.confidence(table["score"], table["relation"])
    return table.with_columns(confidence=confidence)
