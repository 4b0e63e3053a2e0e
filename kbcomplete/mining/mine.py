"""Implements `mine`, which reads a corpus and writes the best facts as candidates."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from kbcomplete.corpus.documents import CorpusSource
from kbcomplete.corpus.language import english_corpus
from kbcomplete.facts import INFERRED, STATED, Candidate, Triple
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_corpus, with_phrases
from kbcomplete.graph.candidates import StoredCandidate, stored_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.schema import relations_of, unchanged
from kbcomplete.judge.judge import Judge, open_judge
from kbcomplete.mining.choosing_statements import likeliest_statements, spelled_as_stored
from kbcomplete.mining.pipeline import (
    EXPLAINING_STAGES,
    SCORING_STAGES,
    apply,
    make_context,
    queue_in_rounds,
    shortlisted,
)
from kbcomplete.mining.stages.propose import cooccurring_pairs, pending_in_corpus
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.mining.write_back import describe_run, write_back
from kbcomplete.reading.statements import Statement, reading_of
from kbcomplete.reading.support import Support
from kbcomplete.relations import RelationSet
from kbcomplete.settings import ModelOptions, ModelSettings, Selection
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.training.graph_model.stored import StoredModel
from kbcomplete.util.files import write_jsonl
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.progress import log

#: A run judges at most this many stored candidates that have no verdict yet, as a raw ranking may
#: have stored a million.
_MOST_CAUGHT_UP = 20_000

StatementChooser = Callable[[Sequence[Statement], Selection, set[Triple]], list[Statement]]


@dataclass(frozen=True)
class MiningResult:
    """Reports what one call of `mine` found, and which model it used."""

    #: The candidates, best first, whether new or pending from an earlier run. They carry this
    #: corpus's evidence alone.
    candidates: list[Candidate]
    #: How many of them the graph gained: none in a dry run.
    added: int
    model: StoredModel
    #: Whether the model was trained for this run.
    trained: bool
    #: The corpus's numbers of documents, of sentences, and of pairs of concepts that co-occur.
    documents: int
    sentences: int
    pairs: int
    #: The run's id in the graph: None in a dry run.
    run: str | None


def mine(
    graph: Graph,
    corpus: CorpusSource,
    *,
    top: int | None = None,
    min_confidence: float | None = None,
    relations: Sequence[str] | None = None,
    basis: str | None = None,
    unfiltered: bool = False,
    new_concepts: bool = True,
    dry_run: bool = False,
    output: StrPath | None = None,
    force: bool = False,
    scheduler: str | None = None,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> MiningResult:
    """Propose the facts that `corpus` states or suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits, and writes the candidates in rounds, the likeliest first.
    `judge` names the language model, or is `"none"`. `basis` is `"stated"` or `"inferred"`.
    `unfiltered` gives the graph model's raw ranking of all but known and decided facts, unjudged.
    `dry_run` leaves the graph alone, and `output` names a JSON Lines file, which `force` lets
    replace a file that this call did not write.
    With `new_concepts`, phrases of the corpus are proposed though the graph lacks them.
    `scheduler` is the address of a Dask scheduler, whose workers then parse and link the corpus.
    """
    settings, corpus = ModelSettings.of(options), english_corpus(corpus)
    file = None if output is None else Output(output, "mine", force=force, inputs=corpus.files)
    named = relations_of(graph).resolve(relations) if relations else []
    selection = Selection(top, min_confidence, named, unfiltered, new_concepts, basis=basis)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"), records_edits=not dry_run)
    judged_by = None if unfiltered else open_judge(judge, inputs.device)
    selection = replace(selection, is_judged=judged_by is not None)

    with unchanged(graph, inputs.state):
        inputs = with_corpus(inputs, corpus, scheduler, parses=not unfiltered)
        context = mining_context(inputs, selection, judged_by)
        pairs = cooccurring_pairs(context.text).take(slice(0 if basis == STATED else None))
        shortlist = shortlisted(pairs, context)
        # All scoring comes before the first round, after which reviewers may change the graph.
        pending = None if dry_run else _rescored(pending_in_corpus(context), context)
        candidates: list[Candidate] = []
        run, added = None, 0
        for part in queue_in_rounds(shortlist, context):
            candidates += _as_candidates(part, context)
            if not dry_run and len(part):
                added += write_back(part, context)
        if pending is not None:
            proposed = {one.triple for one in candidates}
            is_left = np.array([one not in proposed for one in context.triples(pending)], bool)
            others = apply(EXPLAINING_STAGES, pending.take(is_left), context)
            write_back(others, context, proposes=False)
            run, _ = describe_run(context)
    candidates.sort(key=lambda one: -one.confidence)
    if file:
        with file.writing() as draft:
            write_jsonl(draft, candidates)
    sizes = (len(corpus), corpus.sentence_count, len(context.text.counted.keys))
    return MiningResult(candidates, added, context.model.stored, context.model.trained, *sizes, run)


def mining_context(
    inputs: ModelInputs,
    selection: Selection,
    judge: Judge | None,
    choose: StatementChooser = likeliest_statements,
) -> Context:
    """Load or train a model for the linked corpus, and make the context that the stages read."""
    text, graph, concepts = inputs.text, inputs.graph, inputs.corpus_concepts
    assert text
    known = index_facts(graph, concepts, inputs.relations)
    model = model_for(inputs, needs_text=text.can_teach(known))
    stored = stored_candidates(graph)
    if judge:
        stored |= _judged_again(stored, judge, inputs.relations)
    reading = None
    if text.findings:
        reading = reading_of(text, graph, known, inputs.relations)
        pending = {triple for triple, one in stored.items() if one.status == "pending"}
        statements = spelled_as_stored(reading.statements, stored, Support(text).corpus)
        reading = replace(reading, statements=choose(statements, selection, pending))
        names = sorted({end for one in reading.statements for end in one.triple[::2]})
        inputs, ids = with_phrases(inputs, names)
        concepts = np.union1d(concepts, np.array(ids, np.int64))
        known = index_facts(graph, concepts, inputs.relations)
    return make_context(inputs, concepts, known, model, selection, stored, judge, reading)


def _judged_again(
    stored: Mapping[Triple, StoredCandidate], judge: Judge, relations: RelationSet
) -> dict[Triple, StoredCandidate]:
    """Return the inferred candidates that are pending or feedback, with this judge's verdicts."""
    wanted = [
        triple
        for triple, one in stored.items()
        if (one.status == "pending" or one.is_feedback) and math.isnan(one.stated_estimate)
    ]
    unjudged = [triple for triple in wanted if math.isnan(stored[triple].verdict)]
    unjudged.sort(key=lambda triple: (not stored[triple].is_feedback, -stored[triple].score))
    if left := set(unjudged[_MOST_CAUGHT_UP:]):
        log.info("%s stored candidates are left for later runs to judge.", f"{len(left):,}")
    wanted = [triple for triple in wanted if triple not in left]
    verdicts = judge.verdicts(wanted, relations)
    return {
        triple: stored[triple]._replace(verdict=verdict)
        for triple, verdict in zip(wanted, verdicts, strict=True)
    }


def _rescored(pending: CandidateTable, context: Context) -> CandidateTable:
    """Score pending candidates. One whose pair has a typed fact cannot be scored, and gets NaN."""
    is_linked = context.known.links(pending.pair_keys(), by=context.relations.typed)
    scores = np.full(len(pending), np.nan, np.float32)
    scores[~is_linked] = apply(SCORING_STAGES, pending.take(~is_linked), context)["score"]
    return pending.with_columns(score=scores)


def _as_candidates(queue: CandidateTable, context: Context) -> list[Candidate]:
    names = ("confidence", "support", "evidence", "paths", "score", "sources")
    columns = (queue[name].tolist() for name in names)
    return [
        Candidate(
            triple.key,
            triple.head,
            triple.relation,
            triple.tail,
            confidence,
            "pending",
            support,
            evidence,
            paths,
            [end for end in (triple.head, triple.tail) if end in context.new_concepts],
            score,
            STATED if is_stated else INFERRED,
            sources,
        )
        for triple, is_stated, confidence, support, evidence, paths, score, sources in zip(
            context.triples(queue), queue.is_stated.tolist(), *columns, strict=True
        )
    ]
