"""The results of a hidden-fact evaluation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recovery:
    pool: str
    #: all, typed, queue, or one relation.
    relations: str
    facts: float
    ap: float
    p_at_100: float
    p_at_1000: float
    ece: float | None


@dataclass(frozen=True)
class Evaluation:
    #: Means over the salts that hide a fact of the row's kind.
    rows: list[Recovery]
    by_salt: dict[str, list[Recovery]]
    #: The mean, for one salt.
    training_seconds: float
