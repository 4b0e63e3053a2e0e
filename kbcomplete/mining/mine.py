"""Implements `mine`, which scores a corpus's pairs and writes the best facts as candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from kbcomplete.corpus.documents import CorpusSource
from kbcomplete.corpus.language import english_corpus
from kbcomplete.facts import Candidate
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_corpus
from kbcomplete.graph.candidates import stored_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.schema import relations_of, unchanged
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
from kbcomplete.settings import DEFAULT_TOP, ModelOptions, ModelSettings, Selection
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.training.graph_model.stored import StoredModel
from kbcomplete.util.files import write_jsonl
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output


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
    **options: Unpack[ModelOptions],
) -> MiningResult:
    """Propose the facts that `corpus` suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits. `unfiltered` gives the raw ranking of all but known and
    decided facts. `dry_run` leaves the graph alone, and `output` names a JSON Lines file,
    which `force` lets replace a file that this call did not write.
    With `new_concepts`, phrases that recur in the corpus are proposed though the graph lacks them.
    `scheduler` is the address of a Dask scheduler, whose workers then link and count the corpus.
    """
    settings, corpus = ModelSettings.of(options), english_corpus(corpus)
    file = None if output is None else Output(output, "mine", force=force, inputs=corpus.files)
    named = relations_of(graph).resolve(relations) if relations else []
    selection = Selection(top, min_confidence, named, unfiltered, new_concepts)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"), records_edits=not dry_run)

    with unchanged(graph, inputs.state):
        context = _context_for(with_corpus(inputs, corpus, scheduler), selection)
        queue = run_pipeline(cooccurring_pairs(context.text), context)
    candidates = _as_candidates(queue, context)
    if file:
        with file.writing() as draft:
            write_jsonl(draft, candidates)
    run, added = (None, 0) if dry_run else write_back(queue, _revisited(queue, context), context)
    sizes = (len(corpus), corpus.sentence_count, len(context.text.counted.keys))
    return MiningResult(candidates, added, context.model.stored, context.model.trained, *sizes, run)


def _context_for(inputs: ModelInputs, selection: Selection) -> Context:
    """Load or train a model for the linked corpus, and make the context that the stages read."""
    assert inputs.text
    known = index_facts(inputs.graph, inputs.corpus_concepts, inputs.relations)
    model = model_for(inputs, needs_text=inputs.text.can_teach(known))
    stored = stored_candidates(inputs.graph)
    return make_context(inputs, inputs.corpus_concepts, known, model, selection, stored)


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
    columns = (queue[name].tolist() for name in ("confidence", "support", "evidence", "paths"))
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
        )
        for triple, confidence, support, evidence, paths in zip(
            context.triples(queue), *columns, strict=True
        )
    ]
