"""Measure how much 500 review decisions improve the ranking, with a simulated reviewer.

    python benchmarks/simulated_review.py RESULTS.jsonl CORPUS [SALT...]

The reviewer accepts exactly the hidden facts. The script reads the graph in KBC_HOME or at
NEO4J_URI and does not change it: each salt trains twice on a copy. Salts that RESULTS already has
are not run again.
"""

import json
import sys
from pathlib import Path

import numpy as np

import kbcomplete
from kbcomplete.evaluation.metrics import TYPED_ONLY, ranking_of
from kbcomplete.evaluation.pools import PoolScorer
from kbcomplete.evaluation.splits import CONSECUTIVE, Protocol
from kbcomplete.features.inputs import graph_inputs, with_corpus
from kbcomplete.graph.runs import Edge, write_edges
from kbcomplete.graph.temporary import temporary_graph
from kbcomplete.settings import DEFAULT_SALTS, ModelSettings
from kbcomplete.training.graph_model.obtaining import train_on
from kbcomplete.util.arrays import pair_keys

DECISIONS = 500


def review(graph, proposals):
    """Write the proposals as candidates, accept those that are hidden facts and reject the rest."""
    edges = [Edge(triple, score, score, 1, 1, [], [], []) for triple, score, _ in proposals]
    write_edges(graph, edges, "simulation", are_new=True)
    kbcomplete.accept(graph, [triple.key for triple, _, hidden in proposals if hidden])
    kbcomplete.reject(graph, [triple.key for triple, _, hidden in proposals if not hidden])


def measured(pool):
    """Return a scored pool's typed AP, and the precision and confidence at the top of its queue."""
    _, confidences, hits = zip(*pool.proposals[:DECISIONS], strict=True)
    return {
        "typed AP": ranking_of(pool.raw, pool.truth, TYPED_ONLY, kbcomplete.RELATIONS).figures().ap,
        "queue P@100": np.mean(hits[:100]),
        "queue P@500": np.mean(hits),
        "mean confidence of the 500": np.mean(confidences),
    }


def simulate(protocol, corpus, salt):
    """Measure the ranking before the review, after it, and after training again.

    Each stage is measured on the pairs that were not reviewed.
    """
    split = protocol.hiding_pairs(salt)
    ids = {name: concept for concept, name in protocol.names.items()}
    with temporary_graph(protocol.as_uris(split.visible)) as graph:
        inputs = with_corpus(graph_inputs(graph, ModelSettings()), corpus)
        model = train_on(inputs)
        scorer = PoolScorer(inputs, model, protocol.names)
        reviewed = scorer(split.pools[CONSECUTIVE], split.hidden).proposals[:DECISIONS]
        ends = np.array([(ids[triple.head], ids[triple.tail]) for triple, *_ in reviewed])
        rest = np.setdiff1d(split.pools[CONSECUTIVE], pair_keys(*ends.T))
        stages = {"no decisions": measured(scorer(rest, split.hidden))}

        review(graph, reviewed)
        inputs = with_corpus(graph_inputs(graph, ModelSettings()), corpus)
        for stage in ("next mine", "next training"):
            model = train_on(inputs) if stage == "next training" else model
            scorer = PoolScorer(inputs, model, protocol.names)
            stages[stage] = measured(scorer(rest, split.hidden))
    accepted = sum(hidden for *_, hidden in reviewed)
    return {"corpus": corpus.source_names, "salt": salt, "accepted": accepted, "stages": stages}


def main(results, source, *salts):
    results, corpus = Path(results), kbcomplete.Corpus(source)
    results.touch()

    def finished():
        rows = map(json.loads, results.read_text().splitlines())
        return {row["salt"]: row for row in rows if row["corpus"] == corpus.source_names}

    with kbcomplete.connect() as graph:
        protocol = Protocol(graph, corpus)
    salts = salts or DEFAULT_SALTS
    for salt in salts:
        if salt not in finished():
            row = simulate(protocol, corpus, salt)
            with results.open("a") as file:
                print(json.dumps(row), file=file)
    rows = [finished()[salt] for salt in salts]
    print(f"Accepted: {np.mean([row['accepted'] for row in rows]):.0f} of {DECISIONS}.")
    for stage, figures in rows[0]["stages"].items():
        means = {name: np.mean([row["stages"][stage][name] for row in rows]) for name in figures}
        print(f"{stage}: " + ", ".join(f"{name} {mean:.3f}" for name, mean in means.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
