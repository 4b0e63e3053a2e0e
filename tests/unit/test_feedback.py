"""What decisions and earlier runs mean to the next mine."""

import numpy as np
import pytest
import torch

from kbcomplete import RELATIONS, Triple
from kbcomplete.graph.candidates import StoredCandidate
from kbcomplete.mining.reviewer_calibration import ReviewerCalibration
from kbcomplete.model.batch import Targets
from kbcomplete.model.loss import Scores, loss


def test_calibration_finds_a_reviewers_rates():
    random = np.random.default_rng(0)
    scores, relations = random.uniform(0.3, 0.9, 4000), random.integers(2, size=4000)
    chances = 0.8 / (1 + (1 / scores - 1) * np.exp([-1.5, 0.5])[relations])
    statuses = np.where(random.random(4000) < chances, "accepted", "rejected")
    stored = {
        Triple(str(n), RELATIONS[relations[n]].name, "b"): StoredCandidate(
            status, True, 0, scores[n], 1, 1, []
        )
        for n, status in enumerate(statuses)
    }
    assert ReviewerCalibration(stored, RELATIONS).confidence(scores, relations) == pytest.approx(
        chances, abs=0.05
    )
    only_accepted = {triple: one for triple, one in stored.items() if one.status == "accepted"}
    assert not ReviewerCalibration(only_accepted, RELATIONS).applies


def test_a_rejected_fact_costs_the_log_of_its_being_false():
    scores = Scores(torch.zeros(1), torch.zeros(2, 1, len(RELATIONS)))
    facts = torch.zeros(2, 1, len(RELATIONS))
    facts[1, 0, 0] = -1
    assert loss(scores, Targets(facts, torch.zeros(1)), RELATIONS) == pytest.approx(
        -np.log(1 - 0.5 * 0.5)
    )
