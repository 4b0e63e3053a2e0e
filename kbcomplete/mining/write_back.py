"""Merging a run's findings into the stored candidates."""

import math
from collections.abc import Mapping

import numpy as np

from kbcomplete.facts import RELATION_NUMBERS, Triple
from kbcomplete.graph.candidates import Stored, stored_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.runs import (
    Edge,
    corpus_documents,
    propose_concepts,
    record_run,
    write_edges,
)
from kbcomplete.mining.feedback import Feedback
from kbcomplete.mining.findings import Finding, Findings
from kbcomplete.mining.support import Support
from kbcomplete.progress import log

_NEW = Stored("pending", False, confidence=0, score=0, scored_on=0, support=0, corpora=[])


def write_back(
    graph: Graph, findings: Findings, support: Support, run: str, about_run: Mapping[str, object]
) -> int:
    """Store the run and bring every pending candidate up to date, and count the new ones.

    The caller holds the `writing_turn`.
    """
    stored = stored_candidates(graph)  # again, as others may have mined or decided since
    found = findings.proposed + [one for one in findings.revisited if one.triple in stored]
    before = [stored.get(one.triple, _NEW) for one in found]
    counted = [one.corpora for one in before]
    documents = corpus_documents(graph, {name for names in counted for name in names})
    gains = support.beyond(np.array([one.pair for one in found], int), counted, documents)
    edges = {
        triple: Edge(
            triple, one.confidence, one.score, one.scored_on, one.support, one.corpora, [], None
        )
        for triple, one in stored.items()
        if one.status == "pending"
    }
    for finding, old, gain in zip(found, before, gains.tolist(), strict=True):
        edges[finding.triple] = _merged(
            finding, old, gain, support.corpus, about_run["network"] == "paper"
        )
    _calibrate(edges, Feedback(stored))

    record_run(graph, run, about_run, support.corpus, support.documents)
    proposed = [one.triple for one in findings.proposed]
    ends = {end for triple in proposed for end in (triple.head, triple.tail)}
    propose_concepts(graph, ends & findings.new_concepts)
    new = [edges.pop(triple) for triple in proposed if triple not in stored]
    write_edges(graph, new, run, are_new=True)
    write_edges(graph, [edges.pop(one) for one in proposed if one in stored], run, are_new=False)
    changed = [
        edge
        for triple, edge in edges.items()
        if edge.paths is not None or edge.confidence != stored[triple].confidence
    ]
    write_edges(graph, changed, run, are_new=False, proposes=False)
    return len(new)


def _merged(found: Finding, old: Stored, gain: int, corpus: str, by_paper: bool) -> Edge:
    """Merge a finding into its candidate, with the score of the corpus that says most of the pair.

    The paper's network finds far fewer facts, so its scores never replace the default network's.
    """
    is_better = (not by_paper, found.support) >= (not old.by_paper, old.scored_on)
    rescored = old is _NEW or (is_better and not math.isnan(found.score))
    score, scored_on = (found.score, found.support) if rescored else (old.score, old.scored_on)
    support = old.support + gain
    corpora = [*old.corpora, corpus] if gain else old.corpora
    return Edge(
        found.triple, score, score, scored_on, support, corpora, found.evidence, found.paths
    )


def _calibrate(edges: dict[Triple, Edge], feedback: Feedback) -> None:
    if feedback.applies:
        log.info("Confidences are calibrated on %s decisions.", f"{feedback.decisions:,}")
    scores = np.array([edge.score for edge in edges.values()])
    relations = np.array([RELATION_NUMBERS[triple.relation] for triple in edges], int)
    for triple, value in zip(edges, feedback.confidence(scores, relations).tolist(), strict=True):
        edges[triple] = edges[triple]._replace(confidence=value)
