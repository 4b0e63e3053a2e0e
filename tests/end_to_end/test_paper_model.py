"""The paper's network against its formulas, and as a model for mining."""

import pytest

import kbcomplete
from kbcomplete.demo import CAPTIONS


def test_the_papers_model_trains_mines_and_is_kept_apart(trained, short_training):
    first = kbcomplete.mine(trained, CAPTIONS, model="paper", hops=2, min_confidence=0, top=5)
    assert (first.trained, first.model.card.architecture.paper, first.added) == (True, True, 5)
    again = kbcomplete.mine(trained, CAPTIONS, model="paper", hops=2, dry_run=True)
    default = kbcomplete.mine(trained, CAPTIONS, dry_run=True)
    assert (again.trained, default.trained, default.model.card.architecture.paper) == (False,) * 3
    assert kbcomplete.predict(trained, "banjo", "IsA", model="paper", hops=2)
    assert kbcomplete.check_device(first.model.folder, device="cpu", seconds=0)[0].passed
    with pytest.raises(kbcomplete.InputError, match="no model 'best'"):
        kbcomplete.train(trained, CAPTIONS, model="best")
