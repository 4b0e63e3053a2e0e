"""Readers, ensembles and `kbc qa`, on stories whose answers are plain."""

import itertools
import math

import numpy as np
import pytest
import torch
from sample_questions import TEA, questions
from torch.testing import assert_close

from kbcomplete import Question
from kbcomplete.qa.attention import overlap_channels
from kbcomplete.qa.attention_network import Attention
from kbcomplete.qa.ensemble import as_votes, combined, cross_validated, fit_weights
from kbcomplete.qa.questions import are_right
from kbcomplete.qa.regression import features_of
from kbcomplete.qa.statistics import interval, paired_p_value


def test_the_regressions_features():
    features = features_of(Question("The dogs ran.", "Who ran?", ["a", "b"]), "A running dog")
    assert {name for name in features if "\t" in name} == {
        "dog\t\tdog",
        *(f"\t{asked}\t{word}" for asked in ("", "who", "ran") for word in ("run", "dog")),
    }
    assert "\t\ts" in features_of(TEA, "the narrator's")
    assert list(features.values())[:9] == [1, 2, 13, 0, 13, 2, 8, 1, 2]


def test_attention_and_its_channels_follow_their_formulas():
    layer, x, memory = Attention(4), torch.randn(1, 3, 4), torch.randn(5, 4)
    key, value = layer.key_and_value(memory[[4, 1]]).chunk(2, dim=1)
    expected = (layer.query(x) @ key.T / math.sqrt(4)).softmax(2) @ value
    assert_close(layer(x, memory, torch.tensor([[4, 1, -1]]))[0], expected)
    table, rows = torch.tensor([[1.0, 0], [0.6, 0.8], [0, 1]]), torch.arange(3)
    expected = torch.tensor([[1, 0, 1, 0], [0, 0, 0.6, 0.8], [0, 1, 0, 1]])
    assert_close(overlap_channels(rows, rows[:1], rows[2:], table), expected)


def test_the_ensemble_follows_the_better_reader_and_is_not_scored_on_its_own_stories():
    data, draw = questions(200), np.random.default_rng(0)
    noise = draw.normal(size=(40, 200, 2))
    scores = np.stack([noise[0], noise[1] + 3 * np.eye(2)[[one.correct for one in data]]])
    weights = fit_weights(as_votes(scores), data)
    assert (combined(as_votes(scores), weights).argmax(1) == scores[1].argmax(1)).all()
    fitted = are_right(combined(noise, fit_weights(noise, data)), data).mean()
    assert are_right(cross_validated(noise, data), data).mean() < fitted - 0.05


def test_statistics_count_stories_not_questions():
    data, right = questions(100), np.arange(100) % 2.0
    assert interval(right, data) == pytest.approx((40, 60), abs=1.5)
    assert interval(np.tile(right, 4), data * 4) == interval(right, data)
    gains = np.array([1, 1, 1, 1, -1])
    exact = np.mean([abs(np.dot(s, gains)) >= 3 for s in itertools.product([-1, 1], repeat=5)])
    assert paired_p_value(gains, data[:5]) == pytest.approx(exact, abs=0.03)
