"""Runs the stages in order. `mine`, `predict` and `evaluate` share this pipeline.

To add a stage, write a function from a table and a context to a table in a new file in `stages/`,
and name it in one of the lists here. Cheap stages come first, to shorten the table for costly ones.
"""

from collections.abc import Iterable, Iterator, Mapping

from kbcomplete.facts import Triple
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.graph.candidates import StoredCandidate
from kbcomplete.graph.concepts import proposed_concepts
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.judge.judge import Judge
from kbcomplete.mining.reviewer_calibration import ReviewerCalibration
from kbcomplete.mining.stages import calibrate, diversify, explain, filters, judge, score, select
from kbcomplete.mining.table import CandidateTable, Context, Stage
from kbcomplete.settings import Selection
from kbcomplete.training.graph_model.obtaining import Model
from kbcomplete.util.arrays import ConceptIds
from kbcomplete.util.progress import progress_bar

#: These look at a row's two concepts alone, so they can run before scoring.
PAIR_FILTERS: list[Stage] = [
    filters.drop_new_concepts,
    filters.drop_unusable_concepts,
    filters.drop_linked_pairs,
]
#: These give each triple its `score`. A stage after the first may lower scores, and must keep every
#: row in its order. The score is stored with a candidate, and its `confidence` follows from it.
SCORING_STAGES: list[Stage] = [score.score, calibrate.discount_rare_concepts]
#: These run on one part of the scored rows at a time. A pair's triples are never split up.
TRIPLE_FILTERS: list[Stage] = [
    filters.drop_known_facts,
    filters.drop_contradicted,
    filters.keep_best_of_pair,
]
#: These see all the triples that are left, and make the queue.
QUEUE_STAGES: list[Stage] = [
    select.drop_decided,
    judge.shortlist,
    judge.screen,
    judge.add_verdicts,
    calibrate.calibrate,
    select.apply_threshold,
    select.rank,
    diversify.diversify,
    select.keep_top,
]
#: These add what a reviewer is shown. They keep every row, in its order.
EXPLAINING_STAGES: list[Stage] = [explain.add_paths, explain.add_evidence]


def make_context(
    inputs: ModelInputs,
    concepts: ConceptIds,
    known: FactIndex,
    model: Model,
    selection: Selection,
    stored: Mapping[Triple, StoredCandidate],
    judged_by: Judge | None = None,
) -> Context:
    """Fetch the subgraph around the sorted `concepts`, and gather what the stages read."""
    words = inputs.text.vocabulary if inputs.text and model.reads_text else ()
    subgraph = fetch_subgraph(inputs, concepts, words=words)
    calibration = ReviewerCalibration(stored, inputs.relations)
    new_concepts = frozenset([*inputs.new_concepts.values(), *proposed_concepts(inputs.graph)])
    return Context(subgraph, model, known, selection, stored, calibration, new_concepts, judged_by)


def run_pipeline(table: CandidateTable, context: Context) -> CandidateTable:
    """Turn proposals into the queue: the best candidates, best first, with their reasons."""
    kept: list[CandidateTable] = []
    for part in scored_parts(apply(PAIR_FILTERS, table, context), context):
        kept = select.bounded([*kept, apply(TRIPLE_FILTERS, part, context)], context)
    return apply([*QUEUE_STAGES, *EXPLAINING_STAGES], CandidateTable.concatenate(kept), context)


def scored_parts(table: CandidateTable, context: Context) -> Iterator[CandidateTable]:
    """Yield the table a part at a time, with a row for each triple and its confidence.

    A corpus has millions of pairs, and each has dozens of triples, which are never all in memory.
    """
    with progress_bar("Scoring", len(table), " pairs") as bar:
        for part in table.parts(score.rows_at_once(context)):
            yield apply([*SCORING_STAGES, calibrate.calibrate], part, context)
            bar.update(len(part))


def apply(stages: Iterable[Stage], table: CandidateTable, context: Context) -> CandidateTable:
    """Pass a table through the stages in their order."""
    for stage in stages:
        table = stage(table, context)
    return table
