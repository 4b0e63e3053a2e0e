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
from kbcomplete.mining.stages.propose import stated_triples
from kbcomplete.mining.stages.screen import screen_pairs
from kbcomplete.mining.table import CandidateTable, Context, Stage
from kbcomplete.reading.statements import Reading
from kbcomplete.settings import Selection
from kbcomplete.training.graph_model.obtaining import Model
from kbcomplete.util.arrays import ConceptIds
from kbcomplete.util.progress import log, progress_bar

#: These look at a row's two concepts alone, so they can run before scoring.
PAIR_FILTERS: list[Stage] = [
    filters.drop_new_concepts,
    filters.drop_unusable_concepts,
    filters.drop_linked_pairs,
    filters.drop_unmet_pairs,
]
#: A statement has passed its own test of its words, and may give a linked pair a second relation.
STATEMENT_FILTERS: list[Stage] = [
    filters.drop_new_concepts,
    filters.drop_known_facts,
    filters.drop_contradicted,
]
#: These give each triple its `score`. A stage after the first may lower scores, and must keep every
#: row in its order. The score is stored with a candidate, and its `confidence` follows from it.
SCORING_STAGES: list[Stage] = [score.score, calibrate.discount_rare_concepts]
#: These run on one part of the scored pairs at a time. A pair's triples are never split up.
TRIPLE_FILTERS: list[Stage] = [
    filters.drop_known_facts,
    filters.drop_contradicted,
    filters.drop_unsuited_mentions,
    filters.keep_best_of_pair,
]
#: These see all the triples that are left, and choose those to judge.
SHORTLISTING_STAGES: list[Stage] = [
    select.drop_decided,
    diversify.prefer_stated,
    diversify.drop_repeats,
    judge.shortlist,
]
#: These run on one round of the shortlist at a time, and leave those that are likely enough.
JUDGING_STAGES: list[Stage] = [
    judge.screen_guesses,
    judge.screen_statements,
    judge.add_verdicts,
    calibrate.calibrate,
    select.apply_threshold,
    select.rank,
]
#: These see the queue so far, followed by a round's triples. They keep all of the former.
QUEUE_STAGES: list[Stage] = [
    diversify.merge_duplicates,
    diversify.drop_repeats_of_stored,
    diversify.ration_guesses,
    select.keep_top,
]
#: These add what a reviewer is shown. They keep every row, in its order.
EXPLAINING_STAGES: list[Stage] = [explain.add_paths, explain.add_evidence]
#: The first round has this many triples. Each later one is twice as long, up to the second number.
_FIRST_ROUND, _LONGEST_ROUND = 250, 4000


def make_context(
    inputs: ModelInputs,
    concepts: ConceptIds,
    known: FactIndex,
    model: Model,
    selection: Selection,
    stored: Mapping[Triple, StoredCandidate],
    judged_by: Judge | None = None,
    reading: Reading | None = None,
) -> Context:
    """Fetch the subgraph around the sorted `concepts`, and gather what the stages read."""
    reads_words = model.reads_text and model.network.architecture.reads_context
    words = set(inputs.text.vocabulary if inputs.text and reads_words else ())
    if not selection.unfiltered:
        # Their vectors show which new triples only reword a stored one.
        words.update(end for triple in stored for end in triple[::2])
    subgraph = fetch_subgraph(inputs, concepts, words=sorted(words))
    calibration = ReviewerCalibration(stored, inputs.relations)
    new_concepts = frozenset([*inputs.new_concepts.values(), *proposed_concepts(inputs.graph)])
    return Context(
        subgraph, model, known, selection, stored, calibration, new_concepts, judged_by, reading
    )


def run_pipeline(table: CandidateTable, context: Context) -> CandidateTable:
    """Turn proposals into the queue: the best candidates, best first, with their reasons."""
    rounds = queue_in_rounds(shortlisted(table, context), context)
    return select.rank(CandidateTable.concatenate(list(rounds)), context)


def shortlisted(table: CandidateTable, context: Context) -> CandidateTable:
    """Score and filter these proposals and the corpus's statements, and return those to judge."""
    kept: list[CandidateTable] = []
    for part in scored_parts(screen_pairs(apply(PAIR_FILTERS, table, context), context), context):
        kept = select.bounded([*kept, apply(TRIPLE_FILTERS, part, context)], context)
    if context.reading:
        kept += scored_parts(apply(STATEMENT_FILTERS, stated_triples(context), context), context)
    return apply(SHORTLISTING_STAGES, CandidateTable.concatenate(kept), context)


def queue_in_rounds(shortlist: CandidateTable, context: Context) -> Iterator[CandidateTable]:
    """Judge the shortlist from its top, and yield what each round adds to the queue, explained.

    There is one round if nothing is judged, or if a later one could displace an earlier one's rows.
    """
    in_rounds = context.judge and len(shortlist) <= context.selection.most
    start, size = 0, _FIRST_ROUND if in_rounds else len(shortlist) + 1
    queue: list[CandidateTable] = []
    while not queue or start < len(shortlist):
        passed = apply(JUDGING_STAGES, shortlist.take(slice(start, start + size)), context)
        longer = apply(QUEUE_STAGES, CandidateTable.concatenate([*queue, passed]), context)
        queue.append(longer.take(slice(sum(map(len, queue)), None)))
        yield apply(EXPLAINING_STAGES, queue[-1], context)
        start, size = start + size, min(2 * size, _LONGEST_ROUND)
        if in_rounds and start < len(shortlist):
            counts = (f"{one:,}" for one in (start, len(shortlist), len(longer)))
            log.info("Judged %s of %s triples: %s candidates so far.", *counts)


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
