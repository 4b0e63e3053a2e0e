"""An audit's bounds hold as often as they claim, on simulated queues whose truth is known."""

import numpy as np
import pytest
from scipy.stats import binomtest

from kbcomplete.review.precision_bounds import RISK, Item, interval, largest_part, offers

SIZE, SAMPLE, AUDITS = 2000, 200, 150
PLACES = np.linspace(0, 1, SIZE)
#: The chance that a candidate is true, at each place of the ranking.
QUEUES = {
    "just short everywhere": np.full(SIZE, 0.895),
    "falling": 1 - 0.3 * PLACES**2,
    "a cliff": np.where(PLACES < 0.55, 0.99, 0.4),
    "the worst come first": 0.7 + 0.3 * PLACES,
}


def audited(chances, draw, meddling=False):
    """Return which items are true, and what is known once a random sample is reviewed."""
    truth = draw.random(SIZE) < chances
    # A meddling reviewer has taken many of the true candidates out of the queue already.
    is_gone = truth & (draw.random(SIZE) < 0.4 * meddling)
    ranking = [Item.GONE if gone else Item.PENDING for gone in is_gone]
    for place in draw.choice(SIZE, SAMPLE, replace=False):
        ranking[place] = Item.TRUE if truth[place] else Item.FALSE
    return truth, ranking


@pytest.mark.parametrize("meddling", [False, True])
@pytest.mark.parametrize("name", QUEUES)
def test_all_the_bounds_of_an_audit_hold_together(name, meddling):
    draw, wrong = np.random.default_rng(0), 0
    for _ in range(AUDITS):
        truth, ranking = audited(QUEUES[name], draw, meddling)
        pending = np.array([item is Item.PENDING for item in ranking])
        wrong += any(truth[:cut][pending[:cut]].mean() < bound for cut, bound in offers(ranking))
    assert wrong <= RISK * AUDITS


def test_most_of_a_good_part_is_offered_and_none_of_a_bad_one():
    draw = np.random.default_rng(0)
    offered = [largest_part(audited(QUEUES["a cliff"], draw)[1], 0.9) for _ in range(40)]
    assert np.median([one.cut if one else 0 for one in offered]) == SIZE / 2
    assert largest_part([Item.TRUE, Item.FALSE, Item.PENDING] * 300, 0.6) is None


def test_what_was_decided_unread_counts_against_the_bound():
    read, unread = (
        [Item.TRUE] * 9 + [last] + [Item.PENDING] * 90 for last in (Item.TRUE, Item.UNREAD)
    )
    assert offers(unread * 20)[-1].bound < 0.9 < offers(read * 20)[-1].bound


@pytest.mark.parametrize(("true", "count"), [(0, 5), (5, 5), (186, 200)])
def test_the_interval_is_the_exact_binomial_one(true, count):
    assert interval(true, count) == pytest.approx(binomtest(true, count).proportion_ci(), abs=1e-6)
