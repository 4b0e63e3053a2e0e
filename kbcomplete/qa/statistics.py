"""Compute confidence intervals and p-values for accuracies.

Questions on one story are not independent, so whole stories are resampled.
"""

from collections.abc import Sequence

import numpy as np

from kbcomplete.qa.questions import Question, by_story
from kbcomplete.util.arrays import Array

_DRAWS = 2000


def interval(values: Array, questions: Sequence[Question]) -> tuple[float, float]:
    """Return the 95% bootstrap interval, in percent, of the mean of one value per question."""
    sums, counts = _by_story(values, questions)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(_DRAWS))
    low, high = np.percentile([sums[one].sum() / counts[one].sum() for one in draws], [2.5, 97.5])
    return 100 * float(low), 100 * float(high)


def paired_p_value(differences: Array, questions: Sequence[Question]) -> float:
    """Return the two-sided p-value of a paired permutation test between two systems.

    `differences` has one system's credit minus the other's for each question. Each draw swaps the
    two systems on random stories.
    """
    sums, _ = _by_story(differences, questions)
    swapped = np.random.default_rng(0).choice([-1, 1], (_DRAWS, len(sums))) @ sums
    return (1 + int(np.sum(np.abs(swapped) >= abs(sums.sum()) - 1e-9))) / (1 + _DRAWS)


def _by_story(values: Array, questions: Sequence[Question]) -> tuple[Array, Array]:
    """Return the sum of `values` and the number of questions for each story."""
    stories = by_story(questions)
    return np.array([values[one].sum() for one in stories]), np.array(list(map(len, stories)))
