"""Completing or scoring one fact, with no corpus."""

from dataclasses import dataclass

import numpy as np

from kbcomplete.arrays import pair_keys
from kbcomplete.errors import InputError
from kbcomplete.facts import RELATION_NUMBERS, RELATIONS, relation_names, spellings_of
from kbcomplete.graph.concepts import best_connected, names_meant
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.models import model_for
from kbcomplete.mining.paths import best_paths
from kbcomplete.mining.people import names_a_group
from kbcomplete.mining.scoring import confidences_without_own_edges
from kbcomplete.mining.settings import BEST_CONNECTED, ModelSettings
from kbcomplete.mining.shortlist import POPULARITY, Shortlist
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.edge_types import TYPED
from kbcomplete.places import StrPath

_SHORTLIST = 300


@dataclass(frozen=True)
class Prediction:
    head: str
    relation: str
    tail: str
    confidence: float
    #: Whether the graph has this fact.
    known: bool
    paths: list[str]


def predict(
    graph: Graph,
    head: str | None,
    relation: str | None = None,
    tail: str | None = None,
    *,
    top: int = 10,
    unfiltered: bool = False,
    model: str = ModelSettings.network,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    vectors: StrPath | None = None,
    device: str = "auto",
) -> list[Prediction]:
    """The best triples that fill in what is None. The phrases need not be in the graph.

    Trains a model on the graph if none fits. Unless `unfiltered`, a relation left open is a typed
    one, and an end left open is not filled in about a group of people, or with one.
    """
    typed_in = [phrase for phrase in (head, tail) if phrase is not None]
    given = [spellings_of(phrase)[-1] for phrase in typed_in]
    if not all(given):
        raise InputError("A phrase is empty.")
    if not given or len(set(given)) < len(given) or top < 1:
        raise InputError("Give a head, a tail, or two that differ, and a top of at least 1.")
    if len(given) == 1 and not unfiltered and names_a_group(given[0]):
        raise InputError(
            f"Guesses about {given[0]!r} could be stereotypes of a group of people. "
            "Pass --unfiltered to see them."
        )
    named = [RELATION_NUMBERS[name] for name in relation_names(relation or ())]
    relations = np.array(named) if named else np.flatnonzero(TYPED | unfiltered)

    bench = Workbench(graph, None, ModelSettings.of(hops, neighbours, seed, vectors, model), device)
    network = model_for(bench, needs_text=False).network
    anchor, *fixed = bench.concepts_named(names_meant(graph, typed_in))
    others = np.array(fixed)
    if not fixed:
        shortlist = Shortlist(bench, np.array(best_connected(graph, BEST_CONNECTED)))
        others = shortlist(anchor, 2 * relations + (head is not None), max(_SHORTLIST, 2 * top))
        names = bench.table.names_of(bench.table.concept_rows(others))
        is_english = [not name.startswith("/c/") for name in names]
        others = others[
            np.array([unfiltered or not names_a_group(one) for one in names]) & is_english
        ]
    heads, tails = (others, np.full_like(others, anchor))[:: 1 if head is None else -1]

    keys = pair_keys(heads, tails)
    around = bench.surroundings(np.union1d(heads, tails))
    at = ((heads > tails).astype(int), np.arange(len(keys)))
    confidence = confidences_without_own_edges(bench, network, around, keys)[at][:, relations]
    # Rare concepts count for less, up to a degree that grows with the graph: 100 for 500,000 facts.
    degrees = around.degrees[around.places(keys)] - around.own_edge_counts(keys)[:, None] // 2
    commonness = ((1 + degrees) * 7 / bench.state.facts**0.5).clip(max=1)
    confidence *= commonness.prod(axis=1, keepdims=True) ** POPULARITY
    known = KnownFacts.among(graph, around.concepts).of(keys)[at][:, relations]
    pairs, columns = np.divmod(np.argsort(-confidence, None, "stable")[:top], len(relations))
    name_of = dict(zip(around.concepts.tolist(), around.names, strict=True))
    return [
        Prediction(
            name_of[heads[pair]],
            RELATIONS[relations[column]].name,
            name_of[tails[pair]],
            float(confidence[pair, column]),
            bool(known[pair, column]),
            paths,
        )
        for pair, column, paths in zip(pairs, columns, best_paths(around, keys[pairs]), strict=True)
    ]
