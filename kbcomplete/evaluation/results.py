"""Define the results of a hidden-fact evaluation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recovery:
    """How well the hidden facts of one pool were recovered, for one group of relations."""

    pool: str
    #: `all`, `typed`, `queue` (typed, after the default filters), or one relation's name.
    relations: str
    #: The number of hidden facts that there are to find.
    facts: float
    ap: float
    p_at_100: float
    p_at_1000: float
    #: The expected calibration error, or None if no confidence is high enough to measure it.
    ece: float | None


@dataclass(frozen=True)
class Evaluation:
    """The results of `evaluate`, as means and for each salt."""

    #: Means over the salts that hide a fact of the row's kind.
    rows: list[Recovery]
    by_salt: dict[str, list[Recovery]]
    #: The mean time to link the corpus and train, for one salt.
    training_seconds: float
