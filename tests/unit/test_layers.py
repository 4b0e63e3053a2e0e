"""Each layer against its formula, written out plainly."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from kbcomplete import RELATIONS
from kbcomplete.model.adjacency import Adjacency
from kbcomplete.model.layers import likeness
from kbcomplete.model.layers.bilstm import BiLSTM
from kbcomplete.model.layers.dilated_cnn import DilatedCNN
from kbcomplete.model.layers.dropout import Dropout
from kbcomplete.model.layers.gcn import RelationWeightedConv
from kbcomplete.model.layers.highway import Highway
from kbcomplete.model.layers.pair_conv import _maxima
from kbcomplete.model.muon import Muon
from kbcomplete.util.pyg import scatter


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("normalise", [False, True])
def test_gcn(normalise):
    layer = RelationWeightedConv(3, 8, 4, normalise=normalise)
    torch.nn.init.normal_(layer.importance)
    x, edges = torch.randn(5, 3), [(4, 0, 1), (2, 0, 3), (2, 0, 0), (0, 2, 1)]
    expected = torch.zeros(4, 8)
    for source, target, kind in edges:
        share = sum(edge[1] == target for edge in edges) ** -0.5 if normalise else 1
        expected[target] += share * layer.importance[kind] * layer.linear(x[source])
    columns = torch.tensor(edges).T.contiguous()
    assert_close(layer(x, columns[:2], columns[2], 4), expected.relu())


def test_highway():
    layer, x = Highway(4), torch.randn(3, 4)
    gate = 1 / (1 + torch.exp(-layer.gate(x)))
    assert_close(layer(x), x + gate * (layer.transform(x).clamp(min=0) - x))


def test_bilstm_equals_torchs_on_packed_sequences():
    layer, plain = BiLSTM(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in layer.backward.state_dict().items()}
    plain.load_state_dict(layer.onward.state_dict() | backward)
    x, lengths = torch.randn(3, 5, 3), torch.tensor([5, 3, 1])
    expected, _ = pad_packed_sequence(plain(pack_padded_sequence(x, lengths, True))[0], True)
    real = torch.arange(5) < lengths[:, None]
    assert_close(layer(x, lengths)[real], expected[real])


@pytest.mark.parametrize(
    "span", [(0, 0, 1, 0, 4), (1, 4, 7, 4, 10), (1, 3, 4, 0, 4), (0, 5, 6, 5, 6)]
)
def test_dilated_cnn(span):
    layer, states = DilatedCNN(3, 16, longest=3), torch.randn(2, 10, 3)
    row, start, end, first, last = span
    window = {t: states[row, t] for t in range(max(first, start - 2), min(last, end + 2))}
    taps = [torch.cat([window.get(t + d, torch.zeros(3)) for d in (-2, 0, 2)]) for t in window]
    expected = layer.filters(torch.stack(taps)).relu().amax(0)
    assert_close(layer(states, torch.tensor([span]))[0], expected)


edge_lists = st.lists(st.tuples(st.integers(0, 6), st.sampled_from([0, 1, 5, 76, 77])), max_size=8)


@given(st.lists(edge_lists, min_size=6, max_size=6), st.sampled_from([1, 256]))
def test_pair_features(monkeypatch, edges, partners_a_tile):
    monkeypatch.setattr(likeness, "_MOST_PARTNERS_A_TILE", partners_a_tile)
    edges = [[edge for edge in its if edge[0] != number % 3] for number, its in enumerate(edges)]
    vectors = torch.nn.functional.normalize(torch.rand(7, 4) - 0.2)
    own, borrowed = (
        torch.tensor([(node, kind, other) for node in range(3) for other, kind in its[node]])
        for its in (edges[:3], edges[3:])
    )
    adjacency = Adjacency(
        torch.arange(3), *(one.long().view(-1, 3).T for one in (own, borrowed)), RELATIONS
    )
    pairs = torch.tensor([[0, 1], [0, 2], [1, 2]])
    found, paths = likeness.Likeness(adjacency, pairs.T, vectors, 3), adjacency.paths(pairs.T)
    similarity, (closest, cosines) = (
        found.similarity(torch.arange(3)),
        found.closest(torch.arange(3)),
    )
    folded = [{(other, RELATIONS.folded_types[kind]) for other, kind in its} for its in edges]

    for row, pair in enumerate(pairs.tolist()):
        for side, (end, partner) in enumerate([pair, pair[::-1]]):
            expected, ranked = np.zeros((4, RELATIONS.edge_types)), []
            for is_borrowed in (0, 1):
                for other, kind in folded[end + 3 * is_borrowed]:
                    if other != partner:
                        cosine = float(vectors[other] @ vectors[partner])
                        expected[3 * is_borrowed, kind] = max(
                            expected[3 * is_borrowed, kind], cosine
                        )
                        expected[1 + is_borrowed, kind] += math.exp(8 * (cosine - 0.6))
                        ranked.append(
                            (0.1 * is_borrowed - cosine + kind / 1e5, other, kind, cosine)
                        )
            expected[1:] = np.log1p(expected[1:])
            np.testing.assert_allclose(similarity[side, row], expected[:3], atol=4e-3)
            chosen = closest[side, row][closest[side, row] >= 0]
            columns = (adjacency.neighbours[chosen], adjacency.types[chosen], cosines[side, row])
            assert list(zip(*(one.tolist() for one in columns), strict=False)) == [
                pytest.approx(one[1:], abs=1e-3) for one in sorted(ranked)[:3]
            ]

        one, other = (dict(sorted(folded[end], reverse=True)) for end in pair)
        its = paths.pairs == row
        assert list(
            zip(paths.middles[its].tolist(), *paths.types[:, its].tolist(), strict=True)
        ) == [(middle, one[middle], other[middle]) for middle in sorted(one.keys() & other)]


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_steps_as_torchs_does(shape):
    ours, theirs = (torch.ones(shape, requires_grad=True) for _ in range(2))
    optimisers = [
        Muon([ours], 0.1, 0.5),
        torch.optim.Muon([theirs], 0.1, 0.5, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(ours, theirs, atol=0.01, rtol=0)


def test_dropout_keeps_the_mean_and_rests_in_evaluation():
    dropout, ones = Dropout(0.25), torch.ones(301, 333)
    dropped = dropout(ones)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)


@pytest.mark.parametrize("messages", [0, 1, 200])
def test_the_maxima_of_messages_and_their_gradients_are_pygs(messages):
    generator = torch.Generator().manual_seed(messages)
    values = torch.randn(messages, 5, generator=generator).requires_grad_()
    target = torch.randint(40, (messages,), generator=generator)
    ours, theirs = _maxima(values, target, 41), scatter(values, target, 0, 41, "max")
    assert ours.equal(theirs)
    assert torch.equal(*(torch.autograd.grad(one.sum(), values)[0] for one in (ours, theirs)))
