"""How sure an accuracy is. Questions on one story are not independent, so stories are the unit."""

from collections.abc import Sequence

import numpy as np

from kbcomplete.qa.questions import Question, by_story
from kbcomplete.util.arrays import Array

_DRAWS = 2000


def interval(values: Array, questions: Sequence[Question]) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean of a value for each question, in percent."""
    sums, counts = _by_story(values, questions)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(_DRAWS))
    low, high = np.percentile([sums[one].sum() / counts[one].sum() for one in draws], [2.5, 97.5])
    return 100 * float(low), 100 * float(high)


def paired_p_value(differences: Array, questions: Sequence[Question]) -> float:
    """Two-sided, by swapping the two systems on random stories."""
    sums, _ = _by_story(differences, questions)
    swapped = np.random.default_rng(0).choice([-1, 1], (_DRAWS, len(sums))) @ sums
    return (1 + int(np.sum(np.abs(swapped) >= abs(sums.sum()) - 1e-9))) / (1 + _DRAWS)


def _by_story(values: Array, questions: Sequence[Question]) -> tuple[Array, Array]:
    stories = by_story(questions)
    return np.array([values[one].sum() for one in stories]), np.array(list(map(len, stories)))
