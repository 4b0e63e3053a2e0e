import itertools

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from kbcomplete.evaluation.metrics import Ranking, best_threshold, rank_among, ranking_of
from kbcomplete.model.batch import Targets
from kbcomplete.model.calibration import calibrated, fit_calibration
from kbcomplete.model.loss import Scores
from kbcomplete.relations import RELATIONS

scored = st.lists(
    st.tuples(st.sampled_from([0.0, 0.2, 0.7]), st.booleans()), min_size=1, max_size=6
)


@given(scored)
def test_figures_with_ties(rows):
    scores, right = map(np.array, zip(*rows, strict=True))
    ranking = Ranking(scores, right)
    expected = average_precision_score(right, scores) if right.any() else 0
    assert ranking.figures().ap == pytest.approx(expected)
    orders = [sorted(order, key=lambda row: -row[0]) for order in itertools.permutations(rows)]
    found = np.mean([sum(is_right for _, is_right in order[:3]) for order in orders])
    assert ranking.precision_at(3) == pytest.approx(found / 3)


def test_what_is_left_out_is_never_found():
    figures = Ranking(np.array([0.9, np.nan, 0.5]), np.array([True, True, False])).figures()
    assert (figures.facts, figures.ap, figures.p_at_100) == (2, 0.5, 0.01)
    assert Ranking(np.array([np.nan]), np.array([True])).figures().ap == 0


def test_calibration_error_weighs_the_bins_above_a_tenth():
    scores, right = np.array([0.05, 0.25, 0.25, 0.25, 0.95]), np.array([1, 1, 0, 0, 0], bool)
    assert Ranking(scores, right).figures().ece == pytest.approx((3 * (1 / 3 - 0.25) + 0.95) / 4)


def test_a_symmetric_triple_counts_once():
    truth = np.zeros((2, 1, len(RELATIONS)), bool)
    truth[:, 0, [RELATIONS.numbers["RelatedTo"], RELATIONS.numbers["IsA"]]] = True
    counts = [
        ranking_of(truth * 1.0, truth, name, RELATIONS).facts
        for name in ("all", "typed", "RelatedTo")
    ]
    assert counts == [3, 2, 1]


def test_a_tie_takes_the_middle_rank():
    assert rank_among(np.array([3, 2, 2, 1]), 2) == 3


@given(scored)
def test_no_threshold_among_the_scores_is_better(rows):
    scores, labels = map(np.array, zip(*rows, strict=True))
    best = max(((scores > threshold) == labels).sum() for threshold in scores)
    assert ((scores > best_threshold(scores, labels)) == labels).sum() == best


def test_calibration_undoes_overconfidence_sampling_and_the_graphs_gaps():
    torch.manual_seed(0)
    true = Scores(3 * torch.randn(40_000) - 2, torch.randn(2, 40_000, len(RELATIONS)) - 1)
    listed = torch.bernoulli(0.7 * true.linked.sigmoid())
    facts = torch.bernoulli(true.relations.sigmoid()) * listed[:, None]
    drawn = (listed > 0) | (torch.rand(len(listed)) < 0.25)
    said = Scores(2 * true.linked + 1, true.relations / 2)

    parameters, share = fit_calibration(
        Scores(said.linked[drawn], said.relations[:, drawn]),
        Targets(facts[:, drawn], torch.tensor(4.0).log().expand(int(drawn.sum()))),
        RELATIONS,
    )
    assert share == pytest.approx(0.7, abs=0.03)
    assert (calibrated(said, parameters).confidence() - true.confidence()).abs().max() < 0.05
