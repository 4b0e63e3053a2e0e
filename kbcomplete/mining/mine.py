"""Implements `mine`, which scores a corpus's pairs and writes the best facts as candidates."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from kbcomplete.corpus.documents import CorpusSource
from kbcomplete.corpus.language import english_corpus
from kbcomplete.facts import Candidate, Triple
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_corpus
from kbcomplete.graph.candidates import StoredCandidate, stored_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.schema import relations_of, unchanged
from kbcomplete.judge.judge import Judge, open_judge
from kbcomplete.mining.pipeline import (
    EXPLAINING_STAGES,
    SCORING_STAGES,
    apply,
    make_context,
    run_pipeline,
)
from kbcomplete.mining.stages.propose import cooccurring_pairs, pending_in_corpus
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.mining.write_back import write_back
from kbcomplete.relations import RelationSet
from kbcomplete.settings import DEFAULT_TOP, ModelOptions, ModelSettings, Selection
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.training.graph_model.stored import StoredModel
from kbcomplete.util.files import write_jsonl
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.progress import log

#: A run judges at most this many stored candidates that have no verdict yet, as a raw ranking may
#: have stored a million.
_MOST_CAUGHT_UP = 20_000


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
    top: int = DEFAULT_TOP,
    min_confidence: float | None = None,
    relations: Sequence[str] | None = None,
    unfiltered: bool = False,
    new_concepts: bool = True,
    dry_run: bool = False,
    output: StrPath | None = None,
    force: bool = False,
    scheduler: str | None = None,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> MiningResult:
    """Propose the facts that `corpus` suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits. `judge` names the language model, or is `"none"`.
    `unfiltered` gives the graph model's raw ranking of all but known and decided facts, unjudged.
    `dry_run` leaves the graph alone, and `output` names a JSON Lines file, which `force` lets
    replace a file that this call did not write.
    With `new_concepts`, phrases that recur in the corpus are proposed though the graph lacks them.
    `scheduler` is the address of a Dask scheduler, whose workers then link and count the corpus.
    """
    settings, corpus = ModelSettings.of(options), english_corpus(corpus)
    file = None if output is None else Output(output, "mine", force=force, inputs=corpus.files)
    named = relations_of(graph).resolve(relations) if relations else []
    selection = Selection(top, min_confidence, named, unfiltered, new_concepts)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"), records_edits=not dry_run)
    judged_by = None if unfiltered else open_judge(judge, inputs.device)
    selection = replace(selection, is_judged=judged_by is not None)

    with unchanged(graph, inputs.state):
        context = _context_for(with_corpus(inputs, corpus, scheduler), selection, judged_by)
        queue = run_pipeline(cooccurring_pairs(context.text), context)
    candidates = _as_candidates(queue, context)
    if file:
        with file.writing() as draft:
            write_jsonl(draft, candidates)
    run, added = (None, 0) if dry_run else write_back(queue, _revisited(queue, context), context)
    sizes = (len(corpus), corpus.sentence_count, len(context.text.counted.keys))
    return MiningResult(candidates, added, context.model.stored, context.model.trained, *sizes, run)


def _context_for(inputs: ModelInputs, selection: Selection, judge: Judge | None) -> Context:
    """Load or train a model for the linked corpus, and make the context that the stages read."""
    assert inputs.text
    known = index_facts(inputs.graph, inputs.corpus_concepts, inputs.relations)
    model = model_for(inputs, needs_text=inputs.text.can_teach(known))
    stored = stored_candidates(inputs.graph)
    if judge:
        stored |= _judged_again(stored, judge, inputs.relations)
    return make_context(inputs, inputs.corpus_concepts, known, model, selection, stored, judge)


def _judged_again(
    stored: Mapping[Triple, StoredCandidate], judge: Judge, relations: RelationSet
) -> dict[Triple, StoredCandidate]:
    """Return the stored candidates that are pending or are feedback, with this judge's verdicts."""
    wanted = [
        triple for triple, one in stored.items() if one.status == "pending" or one.is_feedback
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


def _revisited(queue: CandidateTable, context: Context) -> CandidateTable:
    """Score and explain the pending candidates outside `queue` whose ends co-occur in this corpus.

    One whose pair has gained a typed fact cannot be scored, and gets NaN.
    """
    table = pending_in_corpus(context, besides=queue)
    is_linked = context.known.links(table.pair_keys(), by=context.relations.typed)
    scores = np.full(len(table), np.nan, np.float32)
    scores[~is_linked] = apply(SCORING_STAGES, table.take(~is_linked), context)["score"]
    return apply(EXPLAINING_STAGES, table.with_columns(score=scores), context)


def _as_candidates(queue: CandidateTable, context: Context) -> list[Candidate]:
    names = ("confidence", "support", "evidence", "paths", "score")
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
        )
        for triple, confidence, support, evidence, paths, score in zip(
            context.triples(queue), *columns, strict=True
        )
    ]
