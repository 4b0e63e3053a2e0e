"""The paper's network against its formulas, and as a model for mining."""

from dataclasses import fields

import pytest
import torch
from torch.testing import assert_close

from kbcomplete import RELATIONS
from kbcomplete.model.batch import PairBatch
from kbcomplete.model.layers.window_cnn import WindowCNN
from kbcomplete.model.paper import PaperLayers, PaperNetwork

#: The neighbour's node, the concept's node, and the edge's type.
EDGES = [(2, 0, 4), (3, 0, 5), (3, 1, 9)]
TURNED = torch.tensor([[False], [True]])


@pytest.fixture
def batch():
    """One pair: the word at place 1 of a sentence of three, and the next sentence's first."""
    torch.manual_seed(0)
    edges = torch.tensor(EDGES).T.contiguous()
    given = {
        "vectors": torch.randn(9, 5),
        "nodes": torch.tensor([7, 2, 4, 8]),
        "edge_index": edges[:2],
        "edge_type": edges[2],
        "nodes_by_hop": [2, 2],
        "edges_by_hop": [3],
        "ends": torch.tensor([[0], [1]]),
        "tokens": torch.tensor([[1, 7, 3, 2, 5, 6, 0, 0]]),
        "lengths": torch.tensor([6]),
        "spans": torch.tensor([[0, 1, 2, 0, 3], [0, 3, 4, 3, 6]]),
        "end_spans": torch.tensor([[1], [2]]),
    }
    return PairBatch(**{field.name: given.get(field.name) for field in fields(PairBatch)})


@pytest.mark.parametrize("highway", ["together", "apart", None])
@pytest.mark.parametrize("text", ["dilated", "states"])
def test_the_network_is_the_papers_formula(batch, text, highway):
    network = PaperNetwork(5, 1, PaperLayers(text, highway=highway), RELATIONS)
    (gcn,) = network.gcn
    torch.nn.init.normal_(gcn.importance), torch.nn.init.normal_(gcn.linear.bias)
    x = batch.vectors[batch.nodes]
    known = [
        sum(gcn.importance[kind // 2] * gcn.linear(x[u]) for u, to, kind in EDGES if to == v).relu()
        for v in (0, 1)
    ]
    states = network.lstm(batch.vectors[batch.tokens], batch.lengths)
    local = network.cnn(states, batch.spans) if text == "dilated" else states[0, [1, 3]]
    for logits, (one, other) in zip(network(batch, TURNED), [(0, 1), (1, 0)], strict=True):
        both = torch.stack([known[one], known[other]])
        both = both.flatten() if highway == "together" else both
        both = (network.highway(both) if highway else both).flatten()
        assert_close(logits[0], network.output(torch.cat([local[one], local[other], both])))


def test_without_label_importance_every_edge_keeps_the_weight_one(batch):
    network = PaperNetwork(5, 1, PaperLayers(importance=False), RELATIONS)
    network(batch, TURNED).sum().backward()
    assert network.gcn[0].importance.grad is None
    assert (network.gcn[0].importance == 1).all()


def test_window_cnn():
    layer, x = WindowCNN(3).eval(), torch.randn(1, 6, 3)
    expected = [
        torch.stack(
            [(one.weight * window).sum((1, 2)) + one.bias for window in x[0].unfold(0, width, 1)]
        ).amax(0)
        for width, one in zip((3, 4, 5), layer.filters, strict=True)
    ]
    assert_close(layer(x)[0], torch.cat(expected).relu())


def test_the_cnn_baseline_reads_two_words_each_way_within_the_sentence(batch):
    network = PaperNetwork(5, 1, PaperLayers("words", hops=0), RELATIONS).eval()
    padded = torch.cat([batch.vectors, torch.zeros(1, 5)])
    words = padded[[-1, 1, 7, 3, -1, -1, -1, 2, 5, 6]]
    assert_close(network(batch, TURNED)[0], network.output(network.words(words[None])))
