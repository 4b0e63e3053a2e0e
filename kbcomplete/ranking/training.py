"""Chooses and trains a ranker for a graph, and holds out the facts that it is checked on."""

from pathlib import Path

import numpy as np

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.model.device import needing_memory, seeded
from kbcomplete.ranking.fact_graph import FactGraph
from kbcomplete.ranking.rankers import ComplExRanker, PathRanker, Ranker, is_dense
from kbcomplete.util.arrays import Array
from kbcomplete.util.progress import log

FEWEST_FACTS = 20
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 4000


def hold_out(graph: FactGraph, seed: int) -> tuple[FactGraph, Array]:
    """Return the graph without a random tenth of its facts, and those facts."""
    if len(graph.facts) < FEWEST_FACTS:
        raise ModelError(
            f"The graph has only {len(graph.facts)} facts, too few to learn from (at least "
            f"{FEWEST_FACTS}). Load more facts."
        )
    count = min(int(_HELD_OUT_SHARE * len(graph.facts)), _MOST_HELD_OUT)
    shuffled = np.random.default_rng(seed).permutation(graph.facts)
    return graph.with_facts(shuffled[count:]), shuffled[:count]


def new_ranker(inputs: ModelInputs, graph: FactGraph) -> Ranker:
    with (
        seeded(inputs.settings.seed, inputs.device),
        needing_memory(inputs.device, "choose smaller --vectors"),
    ):
        if is_dense(graph):
            return ComplExRanker(graph, inputs.device)
        return PathRanker(graph, inputs.embedder.embed, inputs.device)


def trained_ranker(
    inputs: ModelInputs, graph: FactGraph, held_out: Array, checkpoints: Path
) -> Ranker:
    ranker = new_ranker(inputs, graph)
    log.info(
        "Training %s on %s, from %s facts.", ranker.name, inputs.device, f"{len(graph.facts):,}"
    )
    with (
        seeded(inputs.settings.seed, inputs.device),
        needing_memory(inputs.device, "choose smaller --vectors"),
    ):
        ranker.fit(graph, held_out, checkpoints)
    return ranker
