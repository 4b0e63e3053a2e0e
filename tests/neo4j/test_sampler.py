import random
from collections import Counter

import pytest
import torch
from helpers import load_triples
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import RGCNConv

import kbcomplete
from kbcomplete import Neo4jLinkLoader, Neo4jLoader, Neo4jSampler
from kbcomplete.relations import RELATIONS

CONCEPTS = 30
NAMES = [f"c{number:02}" for number in range(CONCEPTS)]  # so that a concept's id is its number


@pytest.fixture
def facts(graph, tmp_path):
    chance = random.Random(0)
    triples = {(n, "IsA", n + 1) for n in range(CONCEPTS - 1)}
    for _ in range(90):
        head, tail = chance.sample(range(chance.choice([5, CONCEPTS])), 2)
        triples.add((head, chance.choice(["IsA", "UsedFor", "RelatedTo"]), tail))
    load_triples(graph, tmp_path, [(NAMES[h], r, NAMES[t]) for h, r, t in triples])
    graph.write(
        "MATCH (a:Concept), (b:Concept) WHERE b.id = (a.id + 7) % 30"
        " CREATE (a)-[:CANDIDATE {key: toString(a.id)}]->(b), (b)-[:LIKES]->(a)"
    )
    return triples


def reference(facts, seeds, caps, masked, salt):
    """The documented sample, an edge at a time: nodes, and (neighbour, concept, type) edges."""
    hidden = {frozenset(pair) for pair in masked}
    nodes, frontier, edges = list(seeds), seeds, []
    for cap in caps:
        for concept in frontier:
            around = [(h, 2 * RELATIONS.numbers[r]) for h, r, t in facts if t == concept]
            around += [(t, 2 * RELATIONS.numbers[r] + 1) for h, r, t in facts if h == concept]
            ranked = sorted(
                (pow(concept * salt[0] + salt[1] + other * salt[2], 2, 2**31 - 1), other, kind)
                for other, kind in around
                if frozenset([concept, other]) not in hidden
            )
            edges += [(other, concept, kind) for _, other, kind in ranked[:cap]]
        frontier = sorted({other for other, *_ in edges} - set(nodes))
        nodes += frontier
    return nodes, Counter(edges)


def edges_of(batch):
    return Counter(
        zip(*batch.n_id[batch.edge_index].tolist(), batch.edge_type.tolist(), strict=True)
    )


concepts = st.integers(0, CONCEPTS - 1)
common = st.integers(0, 6)


@given(
    seeds=st.lists(concepts, max_size=6),
    caps=st.lists(st.sampled_from([1, 3, 100]), min_size=1, max_size=3),
    masked=st.lists(st.tuples(common, common), max_size=12),
    seed=st.integers(0, 1000),
)
def test_samples_equal_the_plain_reference(graph, facts, seeds, caps, masked, seed):
    sampler = Neo4jSampler(graph, hops=len(caps), neighbours=caps, seed=seed, masked_pairs=masked)
    sampler.sample([0, 9])  # what was sampled before must make no difference
    batch = sampler.sample(seeds)
    expected = reference(facts, seeds, caps, masked, sampler._neighbourhoods.salt)
    assert (batch.n_id.tolist(), edges_of(batch)) == expected
    assert batch.edge_index[1].tolist() == sorted(batch.edge_index[1].tolist())
    assert sum(batch.num_sampled_nodes) == batch.num_nodes
    assert sum(batch.num_sampled_edges) == batch.num_edges


def test_a_hub_is_capped_evenly_and_by_seed(graph, tmp_path):
    load_triples(graph, tmp_path, [(f"leaf {n:05}", "IsA", "a hub") for n in range(10_000)])
    samples = [Neo4jSampler(graph, seed=seed).sample([0]).n_id[1:] for seed in (1, 1, 2)]
    assert [len(sample) for sample in samples] == [200] * 3
    assert samples[0].equal(samples[1])
    assert len(set(samples[0].tolist()) & set(samples[2].tolist())) < 20
    assert all(30 < count < 70 for count in torch.bincount((samples[0] - 1) // 2500))


def test_an_isolated_concept_and_a_changed_graph(graph, facts):
    graph.write("CREATE (:Concept {id: 30, uri: '/c/en/alone', name: 'alone'})")
    sampler = Neo4jSampler(graph, hops=2)
    alone = sampler.sample(kbcomplete.concept_ids(graph, ["Alone"]))
    assert (alone.n_id.tolist(), alone.edge_index.shape) == ([30], (2, 0))
    graph.write("MATCH (a:Concept {id: 30}), (b:Concept {id: 3}) CREATE (a)-[:PartOf]->(b)")
    assert kbcomplete.concept_names(graph, sampler.sample([30]).n_id[:2]) == ["alone", "c03"]


def test_the_loader_trains_a_stock_pyg_layer(graph, facts):
    features = torch.randn(CONCEPTS, 8)
    layer = RGCNConv(8, 2, num_relations=2 * len(kbcomplete.RELATIONS))
    loader = Neo4jLoader(
        Neo4jSampler(graph), range(10, CONCEPTS), features=features, batch_size=8, shuffle=True
    )
    seeds = []
    for batch in loader:
        assert batch.validate() and batch.x.equal(features[batch.n_id])
        assert batch.n_id[: batch.batch_size].equal(batch.input_id + 10)
        layer(batch.x, batch.edge_index, batch.edge_type)[: batch.batch_size].sum().backward()
        seeds += batch.n_id[: batch.batch_size].tolist()
    assert sorted(seeds) == list(range(10, CONCEPTS))
    assert layer.weight.grad.any()


def test_the_link_loader_keeps_pairs_with_their_labels(graph, facts):
    pairs, labels = torch.tensor([[4, 20, 4], [5, 2, 29]]), torch.tensor([1.0, 0.0, 2.0])
    sampler = Neo4jSampler(graph, masked_pairs=pairs.T)
    (batch,) = Neo4jLinkLoader(sampler, pairs, edge_label=labels, features=torch.neg, batch_size=3)
    assert batch.n_id[batch.edge_label_index].equal(pairs)
    assert batch.edge_label.equal(labels) and batch.x.equal(-batch.n_id)
    assert {4, 5} not in [set(edge[:2]) for edge in edges_of(batch)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: Neo4jSampler(graph).sample([999]), "no concept with the id 999"),
        (lambda graph: Neo4jSampler(graph, hops=2, neighbours=[5]), "one for each"),
        (lambda graph: Neo4jSampler(graph, masked_pairs=[[1, 2, 3], [4, 5, 6]]), "shape"),
        (lambda graph: Neo4jLoader(Neo4jSampler(graph), [0], num_workers=2), "num_workers"),
        (lambda graph: kbcomplete.concept_ids(graph, ["unicorn"]), "no concept 'unicorn'"),
    ],
)
def test_mistakes_are_explained(graph, facts, call, message):
    with pytest.raises(kbcomplete.InputError, match=message):
        call(graph)


def test_the_loaders_take_what_pyg_takes(graph, facts):
    sampler, seen = kbcomplete.Neo4jSampler(graph), []

    def hook(sampled):
        seen.append(sampled)
        return sampled

    mask = torch.tensor([False, False, True, True])
    (batch,) = kbcomplete.Neo4jLoader(sampler, mask, batch_size=9, transform_sampler_output=hook)
    assert (batch.n_id[: batch.batch_size].tolist(), len(seen)) == ([2, 3], 1)
    (batch,) = kbcomplete.Neo4jLinkLoader(sampler, [[0], [1]], edge_label=[1.0])
    assert batch.edge_label.tolist() == [1.0]
    with pytest.raises(kbcomplete.InputError, match=r"shape \[2, pairs\]"):
        kbcomplete.Neo4jLinkLoader(sampler, [[0, 1], [1, 2], [2, 3]])


def test_typed_phrases_find_conceptnets_spelling(graph, tmp_path):
    load_triples(graph, tmp_path, [("t shirt", "IsA", "x-ray"), ("a", "IsA", "run")])
    ids = kbcomplete.concept_ids(graph, ["The T-shirt", "x-ray", "a", "to run"])
    assert kbcomplete.concept_names(graph, ids) == ["t shirt", "x-ray", "a", "run"]


def test_a_new_concept_gets_no_edges_from_one_that_takes_its_id(graph, tmp_path):
    load_triples(graph, tmp_path, [("dog", "IsA", "pet")])
    sampler = kbcomplete.Neo4jSampler(graph, new_concepts=[2])
    load_triples(graph, tmp_path, [("cat", "IsA", "pet")])
    assert kbcomplete.concept_ids(graph, ["pet", "cat"]) == [1, 2]
    assert sampler.sample([2]).num_edges == 0
    assert sampler.sample([1]).n_id.tolist() == [1, 0]
