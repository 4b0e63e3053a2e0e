"""Whether facts help, on commonsense and text questions apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.qa.questions import Question
from kbcomplete.qa.statistics import interval, paired_p_value
from kbcomplete.util.arrays import Array


@dataclass(frozen=True)
class KnowledgeGain:
    """On the test set, in percent."""

    system: str
    against: str
    subset: str
    questions: int
    accuracy: float
    #: With its 95% interval, and the paired test's p.
    gain: float
    low: float
    high: float
    p_value: float


def gains(
    system: str, against: str, right: Array, right_before: Array, test: Sequence[Question]
) -> Iterator[KnowledgeGain]:
    """`right` is by question, as a mean over the seeds."""
    for subset in ("all", "commonsense", "text"):
        places = [place for place, one in enumerate(test) if subset in ("all", one.type)]
        if places:
            among, gain = [test[place] for place in places], (right - right_before)[places]
            means = (100 * float(np.mean(values)) for values in (right[places], gain))
            figures = (*means, *interval(gain, among), paired_p_value(gain, among))
            yield KnowledgeGain(system, against, subset, len(places), *figures)
