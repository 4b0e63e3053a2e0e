"""What a user can choose about a model and about a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbcomplete.errors import InputError

MOST_HOPS = 3
#: The cap beyond the first hop, where the number of concepts multiplies.
FAR_NEIGHBOURS = 5
DEFAULT_TOP = 5000
DEFAULT_MIN_CONFIDENCE = 0.25


@dataclass(frozen=True)
class ModelSettings:
    """A model is reused only with the settings that it was trained with."""

    hops: int = 1
    #: The most edges that are read for a concept.
    neighbours: int = 500
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.hops <= MOST_HOPS or self.neighbours < 1 or not 0 <= self.seed < 2**32:
            raise InputError(
                f"Cannot use {self}: hops runs from 1 to {MOST_HOPS}, neighbours from 1, "
                "and seed from 0 to 2**32 - 1."
            )

    @property
    def caps(self) -> list[int]:
        return [self.neighbours] + [min(self.neighbours, FAR_NEIGHBOURS)] * (self.hops - 1)


@dataclass(frozen=True)
class Selection:
    """Which scored triples become candidates."""

    top: int
    min_confidence: float
    #: Empty for the default: the typed relations, or all of them if `unfiltered`.
    relations: Sequence[str]
    unfiltered: bool

    def __post_init__(self) -> None:
        if self.top < 1 or not 0 <= self.min_confidence <= 1:
            raise InputError("top must be at least 1, and min_confidence between 0 and 1.")
