"""`kbc reproduce mining`: its data sets, its measure, and its quick form."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from kbcomplete.reproduce.mining_paper.scores import micro_scores


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_the_measure_is_scikit_learns_without_none(rows):
    predicted, labels = np.array(rows).T
    expected = precision_recall_fscore_support(
        labels, predicted, labels=[1, 2, 3], average="micro", zero_division=0
    )
    assert micro_scores(predicted, labels) / 100 == pytest.approx(expected[:3])
