"""Bound the precision of a ranking's best part from a random sample of the whole."""

import bisect
import enum
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import beta, hypergeom

#: The chance that an interval, or any of one audit's bounds, is wrong.
RISK = 0.05
#: A ranking may be cut after each of this many equal parts. They share the risk, so the bounds hold
#: for whichever cut and precision are chosen once the sample is seen.
CUTS = 10


class Item(enum.Enum):
    """What is known of one item of the ranking."""

    #: These are in the sample. An unread one was withdrawn or decided in bulk.
    TRUE, FALSE, UNREAD = range(3)
    #: These are not: an item that still awaits a decision, and one that has none to await.
    PENDING, GONE = range(3, 5)


class Offer(NamedTuple):
    """The pending items among a ranking's first `cut`, of which at least `bound` are true."""

    cut: int
    bound: float


def largest_part(ranking: Sequence[Item], precision: float) -> Offer | None:
    """Return the longest beginning of the ranking whose pending items reach `precision`."""
    return next((one for one in reversed(offers(ranking)) if one.bound >= precision), None)


def offers(ranking: Sequence[Item]) -> list[Offer]:
    """Return a lower bound for the pending items before each cut that has any."""
    found = []
    for cut in sorted({math.ceil(len(ranking) * part / CUTS) for part in range(1, CUTS + 1)}):
        counts = Counter(ranking[:cut])
        doubted = counts[Item.FALSE] + counts[Item.UNREAD]
        most_false = _most_false(cut, counts[Item.TRUE] + doubted, doubted)
        # All the false items that the sample has not shown may be among the pending ones.
        if pending := counts[Item.PENDING]:
            found.append(Offer(cut, max(0, 1 - (most_false - counts[Item.FALSE]) / pending)))
    return found


def interval(true: int, count: int) -> tuple[float, float]:
    """Return the Clopper-Pearson interval for the share of true items, at 1 - RISK."""
    low = beta.ppf(RISK / 2, true, count - true + 1) if true else 0
    high = beta.ppf(1 - RISK / 2, true + 1, count - true) if true < count else 1
    return float(low), float(high)


def _most_false(size: int, sampled: int, false: int) -> int:
    """Return the most false items among `size` with which a sample could well have so few."""

    def is_unlikely(total: int) -> bool:
        return bool(hypergeom.cdf(false, size, total, sampled) <= RISK / CUTS)

    return bisect.bisect(range(size + 1), False, lo=false, key=is_unlikely) - 1
