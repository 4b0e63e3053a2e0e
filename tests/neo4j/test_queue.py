"""What the default filters let through, and the evidence that comes with it."""

import numpy as np
from helpers import inputs_for, load_triples

from kbcomplete.features.inputs import with_phrases
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.mining.stages.diversify import FRESH, INFLECTED, VAGUER, novelty
from kbcomplete.relations import RELATIONS


def test_repeats_of_known_facts_are_told_from_fresh_ones(graph, tmp_path):
    known = [
        ("guitars", "UsedFor", "playing music"),
        ("dog", "IsA", "mammal"),
        ("mammal", "IsA", "animal"),
        ("play", "IsA", "fun"),
        ("dogs", "Desires", "playing"),
        ("guitar", "IsA", "fun"),
    ]
    load_triples(graph, tmp_path, known)
    expected = {
        ("guitar", "UsedFor", "play"): VAGUER,
        ("guitar", "CapableOf", "play"): FRESH,
        ("play", "UsedFor", "guitar"): FRESH,
        ("dog", "IsA", "animal"): VAGUER,
        ("dog", "Desires", "play"): INFLECTED,
        ("animal", "IsA", "dog"): FRESH,
        ("dog", "Desires", "animal"): FRESH,
    }
    inputs, ids = with_phrases(inputs_for(graph), ["guitar", "play", "dog", "animal"])
    subgraph = fetch_subgraph(inputs, np.sort(ids))
    ends = np.array([list(map(subgraph.names.index, triple[::2])) for triple in expected])
    relations = np.array([RELATIONS.numbers[relation] for _, relation, _ in expected])
    assert novelty(subgraph, ends, relations).tolist() == list(expected.values())
