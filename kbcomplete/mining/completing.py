"""Implements `complete`, which proposes candidates from the graph alone."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Unpack

import numpy as np
import torch

from kbcomplete.errors import InputError
from kbcomplete.facts import ENGLISH_PREFIX, INFERRED, Candidate, Triple, concept_name
from kbcomplete.features.inputs import ModelInputs, graph_inputs
from kbcomplete.graph.candidates import candidates_with_keys, stored_candidates
from kbcomplete.graph.concepts import best_connected, ends_of_facts, ids_by_uri, uris_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import FactIndex, index_facts
from kbcomplete.graph.runs import Edge
from kbcomplete.graph.schema import require_loaded, unchanged
from kbcomplete.judge.judge import Judge, open_judge
from kbcomplete.mining.pipeline import make_context, run_pipeline
from kbcomplete.mining.stages.explain import path_texts
from kbcomplete.mining.stages.propose import likely_pairs
from kbcomplete.mining.write_back import write_run
from kbcomplete.model.adjacency import Adjacency
from kbcomplete.ranking.calibration import mean_chances
from kbcomplete.ranking.fact_graph import FactGraph, read_fact_graph
from kbcomplete.ranking.proposals import proposals
from kbcomplete.ranking.stored import calibrated_ranker
from kbcomplete.settings import (
    BEST_CONNECTED,
    COMPLETED_TOP,
    DEFAULT_MIN_SCORE,
    ModelOptions,
    ModelSettings,
    Selection,
)
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.training.store import name_for
from kbcomplete.util.arrays import Indices
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log


@dataclass(frozen=True)
class CompletionResult:
    #: The candidates, best first, whether new or pending from an earlier run.
    candidates: list[Candidate]
    #: How many of them the graph gained: none in a dry run.
    added: int
    #: The run's id: None in a dry run, or if there is no candidate.
    run: str | None


def complete(
    graph: Graph,
    *,
    concept: str | None = None,
    relations: Sequence[str] | None = None,
    top: int = COMPLETED_TOP,
    min_confidence: float | None = None,
    dry_run: bool = False,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> CompletionResult:
    """Propose the facts that the graph suggests and lacks, about one `concept` or about any.

    A graph that holds ConceptNet is completed by the graph model and the `judge`. Any other may be
    far from common sense, so a ranker completes it, calibrated on the graph's own held-out facts.
    """
    state = require_loaded(graph)
    named = state.relations.resolve(relations or ())
    selection = Selection(top, min_confidence, named, unfiltered=False)
    settings = (ModelSettings.of if state.has_conceptnet else ModelSettings.for_ranking)(options)
    uri = None if concept is None else uris_meant(graph, [concept])[0]
    if uri and not (uri.startswith(ENGLISH_PREFIX) and ids_by_uri(graph, [uri])):
        raise InputError(f"The graph has no English concept {concept!r}.")
    inputs = graph_inputs(graph, settings, options.get("device", "auto"), records_edits=not dry_run)
    judged_by = open_judge(judge, inputs.device) if state.has_conceptnet else None
    with unchanged(graph, inputs.state):
        if state.has_conceptnet:
            edges, model = _by_common_sense(inputs, selection, uri, judged_by)
        else:
            edges, model = _by_ranker(inputs, selection, uri), "ranker"
    if dry_run:
        return CompletionResult(list(map(_as_candidate, edges)), 0, None)
    about: dict[str, object] = {
        "files": [],
        "model": model,
        "judge": judged_by and judged_by.name,
        "concept": uri,
    }
    about |= {"top": top, "min_confidence": min_confidence, "relations": named}
    run = name_for([about, asdict(settings), [one.triple for one in edges]])
    pending, added = write_run(graph, inputs.state, run, about, edges, INFERRED)
    found = candidates_with_keys(graph, [triple.key for triple in pending])
    return CompletionResult(
        sorted(found, key=lambda one: -one.confidence), added, run if found else None
    )


def _by_common_sense(
    inputs: ModelInputs, selection: Selection, uri: str | None, judge: Judge | None
) -> tuple[list[Edge], str]:
    """Run the mining pipeline on likely pairs. Return the queue, and the model's name."""
    graph, model = inputs.graph, model_for(inputs, needs_text=False)
    asked = list(ids_by_uri(graph, [uri]).values()) if uri else []
    # The concepts of a user's own relations are seldom among ConceptNet's best connected.
    own = [one.name for one in inputs.relations.own]
    ends = ends_of_facts(graph, selection.relations or own, BEST_CONNECTED // 2)
    concepts = np.unique([*best_connected(graph, BEST_CONNECTED), *ends, *asked])
    known, selection = (
        index_facts(graph, concepts, inputs.relations),
        replace(selection, is_judged=judge is not None),
    )
    context = make_context(
        inputs, concepts, known, model, selection, stored_candidates(graph), judge
    )
    queue = run_pipeline(likely_pairs(context.subgraph, *asked), context)
    verdicts = queue.columns.get("verdict", np.full(len(queue), np.nan)).tolist()
    columns = (queue[name].tolist() for name in ("confidence", "score", "paths"))
    return [
        Edge(triple, confidence, score, 0, 0, [], [], paths, verdict)
        for triple, verdict, confidence, score, paths in zip(
            context.triples(queue), verdicts, *columns, strict=True
        )
    ], model.stored.folder.name


def _by_ranker(inputs: ModelInputs, selection: Selection, uri: str | None) -> list[Edge]:
    """Return the ranker's likeliest facts that are neither known nor decided."""
    graph = read_fact_graph(inputs.graph, inputs.relations, [uri] if uri else [])
    ranker, calibration = calibrated_ranker(inputs, graph)
    wanted = (
        np.array([one.name in selection.relations for one in graph.relations])
        if selection.relations
        else None
    )
    found = proposals(ranker.scorer(graph), graph, graph.uris.index(uri) if uri else None, wanted)
    facts, chances = mean_chances(calibration, found, graph.relations.symmetric)
    lowest = DEFAULT_MIN_SCORE if selection.min_confidence is None else selection.min_confidence
    is_new = ~FactIndex(graph.facts, graph.relations).contains(*facts.T)
    is_kept = is_new & (chances >= lowest)
    if is_new.any() and not is_kept.any():
        log.info("The likeliest new triple has a confidence of %.2f.", chances[is_new].max())
    order = np.flatnonzero(is_kept)[np.argsort(-chances[is_kept], kind="stable")]

    stored = stored_candidates(inputs.graph)
    decided = {one.canonical(inputs.relations) for one in stored if stored[one].status != "pending"}
    names = list(map(concept_name, graph.uris))
    kept: dict[Triple, int] = {}
    for row in order[: selection.most + len(decided)].tolist():
        head, relation, tail = facts[row]
        triple = Triple(names[head], graph.relations[relation].name, names[tail]).canonical(
            graph.relations
        )
        if triple not in decided and len(kept) < selection.most:
            kept[triple] = row
    rows = list(kept.values())
    paths = _paths(graph, facts[rows][:, ::2], names)
    return [
        Edge(triple, chance, chance, 0, 0, [], [], its_paths, math.nan, chance)
        for triple, chance, its_paths in zip(kept, chances[rows].tolist(), paths, strict=True)
    ]


def _paths(graph: FactGraph, ends: Indices, names: Sequence[str]) -> list[list[str]]:
    edges = torch.from_numpy(graph.edges)
    adjacency = Adjacency(torch.arange(len(graph)), edges, edges[:, :0], graph.relations)
    degrees = np.bincount(graph.edges[0], minlength=len(graph))
    return path_texts(
        adjacency.paths(torch.from_numpy(ends.T)), ends, names, degrees, graph.relations
    )


def _as_candidate(edge: Edge) -> Candidate:
    return Candidate(
        edge.triple.key,
        *edge.triple,
        edge.confidence,
        "pending",
        0,
        [],
        edge.paths or [],
        [],
        edge.score,
    )
