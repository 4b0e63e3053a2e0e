"""Measure how much the graph's facts help, on commonsense and text questions separately."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.qa.questions import Question
from kbcomplete.qa.statistics import interval, paired_p_value
from kbcomplete.util.arrays import Array


@dataclass(frozen=True)
class KnowledgeGain:
    """The test accuracy of `system` and its gain over the system `against`, in percent."""

    system: str
    against: str
    subset: str
    questions: int
    accuracy: float
    #: `low` and `high` bound the gain's 95% interval, and `p_value` is from the paired test.
    gain: float
    low: float
    high: float
    p_value: float


def gains(
    system: str, against: str, right: Array, right_before: Array, test: Sequence[Question]
) -> Iterator[KnowledgeGain]:
    """Yield the gain of `system` over `against` on all, commonsense and text questions.

    `right` and `right_before` hold their credit for each question, as a mean over the seeds.
    """
    for subset in ("all", "commonsense", "text"):
        indices = [index for index, one in enumerate(test) if subset in ("all", one.type)]
        if indices:
            among, gain = [test[index] for index in indices], (right - right_before)[indices]
            means = (100 * float(np.mean(values)) for values in (right[indices], gain))
            figures = (*means, *interval(gain, among), paired_p_value(gain, among))
            yield KnowledgeGain(system, against, subset, len(indices), *figures)
