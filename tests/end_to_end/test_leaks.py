"""An edge that is hidden reaches the model by no way."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import inputs_for, load_triples, wipe
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.evaluation import pools
from kbcomplete.evaluation.splits import Protocol
from kbcomplete.features.batching import Batcher
from kbcomplete.features.pairs import Pairs
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.training.graph_model.examples import Examples
from kbcomplete.training.graph_model.trainer import architecture_for
from kbcomplete.util.arrays import pair_ends, pair_keys

#: Both ways, under two relations, between forms of one word, and echoed by forms and phrases.
TANGLED = [
    ("violin", "UsedFor", "music"),
    ("music", "RelatedTo", "violin"),
    ("music", "HasPrerequisite", "violin"),
    ("violins", "FormOf", "violin"),
    ("violin", "Synonym", "violins"),
    ("violins", "UsedFor", "music"),
    ("violin", "UsedFor", "making music"),
    ("making music", "Causes", "music"),
    ("rosin", "UsedFor", "violin"),  # its only edge
]


@pytest.fixture
def tangled(sample, tmp_path):
    load_triples(sample, tmp_path, TANGLED)
    return sample


@pytest.fixture
def protocol(tangled):
    return Protocol(tangled, kbcomplete.Corpus(CAPTIONS))


def test_other_hidden_facts_give_the_same_weights_and_scores(
    trained, tmp_path, short_training, evaluating_in_place, monkeypatch
):
    """The home has a model of the whole graph, and the caches have seen it all."""
    seen, scored_parts = [], pools.scored_parts

    def recorded(table, context):
        parts = list(scored_parts(table, context))
        seen.append([context.model.network.state_dict(), [dict(part.columns) for part in parts]])
        return parts

    monkeypatch.setattr(pools, "scored_parts", recorded)
    protocol = Protocol(trained, kbcomplete.Corpus(CAPTIONS))
    first = kbcomplete.evaluate(trained, CAPTIONS, salts=["x"], device="cpu")

    hidden = {
        frozenset(map(protocol.names.get, ends))
        for ends in pair_ends(protocol.hiding_pairs("x").hidden.keys).tolist()
    }
    reversed_where_hidden = [
        (tail, "Causes", head) if {head, tail} in hidden else (head, relation, tail)
        for head, relation, tail in sample_facts()
    ]
    wipe(trained)
    load_triples(trained, tmp_path, reversed_where_hidden)
    second = kbcomplete.evaluate(trained, CAPTIONS, salts=["x"], device="cpu")

    torch.testing.assert_close(seen[:3], seen[3:], rtol=0, atol=0)
    assert first.rows[0].ap > 10 * second.rows[0].ap


@given(salt=st.text(max_size=5), hide=st.sampled_from(["pairs", "concepts"]))
def test_a_split_hides_every_edge_of_a_pair_and_pools_only_hidden_pairs(protocol, salt, hide):
    split = protocol.split(salt, hide)
    visible, everything = (pair_keys(*facts[:, ::2].T) for facts in (split.visible, protocol.facts))
    assert not np.isin(visible, split.hidden.keys).any()
    assert np.isin(everything, split.hidden.keys).sum() + len(visible) == len(everything)
    assert 0.05 < 1 - len(visible) / len(everything) < 0.5
    assert not any(np.isin(keys, visible).any() for keys in split.pools.values())


def test_no_round_sees_its_own_or_the_held_out_edges(sample):
    examples = Examples(inputs_for(sample, CAPTIONS, hops=2), 5000)
    validation = examples.validation()
    held_out = examples.pairs.keys[validation.rows]
    assert examples.known.links(held_out).sum() > 50
    for part in [validation, *examples.epoch(0)]:
        keys = examples.pairs.keys[part.rows]
        assert part is validation or not np.isin(keys, held_out).any()
        assert examples.known.links(keys).any()
        subgraph = examples.subgraph.view(part.masked).sampler.sample(np.unique(pair_ends(keys)))
        visible = pair_keys(*subgraph.n_id[subgraph.edge_index].numpy())
        assert not np.isin(visible, np.union1d(keys, held_out)).any()


@pytest.mark.parametrize("cap", [2, 100])
@pytest.mark.parametrize("names", [("violin", "music"), ("violin", "violins"), ("violin", "rosin")])
def test_a_target_has_the_inputs_that_it_would_have_if_deleted(tangled, names, cap):
    ends = kbcomplete.concept_ids(tangled, names)
    key = pair_keys(*np.array(ends)[:, None])

    def inputs(*, hidden=key[:0], masked=key[:0]):
        given = inputs_for(tangled, neighbours=cap)
        subgraph = fetch_subgraph(given, np.sort(ends), hidden=hidden)
        pairs = Pairs.without_text(key)
        subgraph.view(key[:0]).sampler.sample(ends)  # a warm cache must not bring the edges back
        batcher = Batcher(pairs, subgraph, replace(architecture_for(given), hops=1))
        batch = batcher.batch(np.arange(1), subgraph.view(masked))
        return vars(batch) | {"nodes": batch.vectors[batch.nodes], "vectors": 0}

    in_a_round, held_out = inputs(masked=key), inputs(hidden=key)
    tangled.write(
        "MATCH (:Concept {id: $ends[0]})-[r]-(:Concept {id: $ends[1]}) DELETE r", ends=ends
    )
    torch.testing.assert_close(in_a_round, inputs())
    torch.testing.assert_close(held_out, inputs())
    assert in_a_round["similarity"].any() and len(in_a_round["message_target"])
