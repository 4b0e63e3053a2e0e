"""Writes a mining run's results into the graph, merged with the candidates that are there."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.graph.candidates import StoredCandidate, stored_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.runs import Edge, corpus_documents, propose_concepts, record_run, write_edges
from kbcomplete.graph.schema import GraphState, require_unchanged
from kbcomplete.mining.reviewer_calibration import ReviewerCalibration, estimates_of
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.reading.support import Support
from kbcomplete.relations import RelationSet
from kbcomplete.server.managed import write_lock
from kbcomplete.training.store import name_for
from kbcomplete.util.progress import log

#: Stands in for the stored state of a candidate that the graph does not have yet.
_NEW = StoredCandidate("pending", False, confidence=0, score=0, scored_on=0, support=0, corpora=[])


def write_back(table: CandidateTable, context: Context, *, proposes: bool = True) -> int:
    """Store one round of a run, and return the number of new candidates.

    Unless the run `proposes` the table's rows, it only adds its evidence and scores to them. Every
    other pending candidate gets a confidence that follows the judge and the decisions so far.
    """
    inputs, support = context.subgraph.inputs, Support(context.text)
    graph, (run, about_run) = inputs.graph, describe_run(context)
    if proposes:
        graph.announce(f"Writing {len(table):,} candidates to")
    with write_lock(graph.home):
        require_unchanged(graph, inputs.state)
        # They are read again, as other commands may have mined or decided since this one began.
        stored = stored_candidates(graph)
        judged = {
            triple: _with_verdict(one, context.stored.get(triple)) for triple, one in stored.items()
        }
        merged = _merged(table, judged, support, context)
        proposed = merged if proposes else {}
        edges = _calibrated(_unchanged(judged) | merged, judged, context.relations)
        new = [edges[triple] for triple in proposed if triple not in stored]
        again = [edges[triple] for triple in proposed if triple in stored]
        updated = [
            edge
            for triple, edge in edges.items()
            if triple in stored and triple not in proposed
            if edge.paths is not None or edge.confidence != stored[triple].confidence
        ]

        record_run(graph, run, about_run, support.corpus, support.documents)
        propose_concepts(
            graph, context.new_concepts & {end for one in proposed for end in one[::2]}
        )
        write_edges(graph, new, run, are_new=True)
        write_edges(graph, again, run, are_new=False)
        write_edges(graph, updated, run, are_new=False, proposes=False)
    return len(new)


def write_run(
    graph: Graph,
    state: GraphState,
    run: str,
    about: Mapping[str, object],
    edges: Sequence[Edge],
    basis: str,
) -> tuple[list[Triple], int]:
    """Store a run that has no corpus. Return its triples that are pending, and how many are new.

    A candidate that is pending already keeps its own numbers, and gains the run and its evidence.
    """
    with write_lock(graph.home):
        require_unchanged(graph, state)
        stored = stored_candidates(graph)
        pending = _unchanged(stored)
        decided = {one.canonical(state.relations) for one in stored.keys() - pending.keys()}
        new = {
            one.triple: one
            for one in edges
            if one.triple not in stored and one.triple not in decided
        }
        again = [
            pending[one.triple]._replace(evidence=one.evidence, sources=one.sources)
            for one in edges
            if one.triple in pending
        ]
        if new or again:
            record_run(graph, run, about)
            propose_concepts(graph, (end for triple in new for end in triple[::2]))
            calibrated = list(_calibrated(new, stored, state.relations).values())
            write_edges(graph, calibrated, run, are_new=True, basis=basis)
            write_edges(graph, again, run, are_new=False)
    return [*new, *(one.triple for one in again)], len(new)


def describe_run(context: Context) -> tuple[str, dict[str, object]]:
    """Return the run's id and properties. The same corpus, model and options give the same id."""
    inputs, corpus, selection = (
        context.subgraph.inputs,
        context.text.corpus,
        asdict(context.selection),
    )
    del selection["answers_question"], selection["is_judged"]  # They are no options of `mine`.
    if selection["basis"] is None:
        del selection["basis"]  # A run of 0.1.0, which had no such option, keeps its id.
    about = {"corpus": corpus.digest, "model": context.model.stored.folder.name}
    if context.judge:
        about |= {"judge": context.judge.name, "judge_identity": context.judge.identity}
    run = about | asdict(inputs.settings) | {"vectors": inputs.embedder.identity} | selection
    return name_for(run), run | {"files": corpus.source_names}


def _with_verdict(now: StoredCandidate, at_start: StoredCandidate | None) -> StoredCandidate:
    """Give a candidate the verdict that this run's judge gave it at the start, if there is one."""
    if at_start is None or math.isnan(at_start.verdict):
        return now
    return now._replace(verdict=at_start.verdict)


def _unchanged(stored: Mapping[Triple, StoredCandidate]) -> dict[Triple, Edge]:
    """Return each pending candidate as an `Edge` that would change nothing if it were written."""
    return {
        triple: Edge(
            triple,
            one.confidence,
            one.score,
            one.scored_on,
            one.support,
            one.corpora,
            [],
            None,
            one.verdict,
            one.stated_estimate,
        )
        for triple, one in stored.items()
        if one.status == "pending"
    }


def _merged(
    table: CandidateTable,
    stored: Mapping[Triple, StoredCandidate],
    support: Support,
    context: Context,
) -> dict[Triple, Edge]:
    """Return an `Edge` for each row, merged with its stored candidate if it has one.

    The support grows by the documents that the candidate has not counted yet. The score comes from
    the corpus in which the pair has the most support. `--model paper` finds far fewer facts, so
    its scores never replace the default network's.
    """
    inputs, triples = context.subgraph.inputs, context.triples(table)
    before = [stored.get(triple, _NEW) for triple in triples]
    counted = [old.corpora for old in before]
    documents = corpus_documents(inputs.graph, {name for names in counted for name in names})
    if "documents" in table:
        gains = support.in_documents(table["documents"].tolist(), counted, documents)
    else:
        pairs = np.searchsorted(context.text.counted.keys, table.pair_keys())
        gains = support.not_yet_counted(pairs, counted, documents)
    names = ("score", "support", "evidence", "paths", "sources")
    columns = (table[name].tolist() for name in names)
    # Only a triple that the run proposes has been judged as a statement.
    estimates = table.columns.get("estimate", np.nan)
    stated = np.where(table.is_stated, estimates, np.nan).tolist()
    verdicts = table["verdict"].tolist() if "verdict" in table else [old.verdict for old in before]
    edges = {}
    for triple, old, gain, verdict, estimate, score, scored_on, evidence, paths, sources in zip(
        triples, before, gains.tolist(), verdicts, stated, *columns, strict=True
    ):
        is_better = (not inputs.settings.is_paper, scored_on) >= (not old.by_paper, old.scored_on)
        if old is not _NEW and (math.isnan(score) or not is_better):
            score, scored_on = old.score, old.scored_on
        if math.isnan(estimate) or not (is_better or math.isnan(old.stated_estimate)):
            estimate = old.stated_estimate
        corpora = [*old.corpora, support.corpus] if gain else old.corpora
        reasons = (old.support + gain, corpora, evidence, paths)
        edges[triple] = Edge(triple, score, score, scored_on, *reasons, verdict, estimate, sources)
    return edges


def _calibrated(
    edges: Mapping[Triple, Edge], stored: Mapping[Triple, StoredCandidate], relations: RelationSet
) -> dict[Triple, Edge]:
    """Set each edge's confidence from its score, its verdict and the decisions in `stored`."""
    calibration = ReviewerCalibration(stored, relations)
    if calibration.applies:
        log.info("Confidences are calibrated on %s decisions.", f"{calibration.decisions:,}")
    numbers = np.array([relations.numbers[triple.relation] for triple in edges], int)
    confidences = calibration.confidence(estimates_of(edges), numbers).tolist()
    return {
        triple: edge._replace(confidence=confidence)
        for (triple, edge), confidence in zip(edges.items(), confidences, strict=True)
    }
