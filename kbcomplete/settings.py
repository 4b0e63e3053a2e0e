"""What a user can choose about a model and about a ranking."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from kbcomplete.errors import InputError, not_utf8
from kbcomplete.util.folders import StrPath

MOST_HOPS = 3
#: The cap beyond the first hop, where the number of concepts multiplies.
FAR_NEIGHBOURS = 5
#: These join the corpus's concepts, so that a small corpus does not make a weak model.
BEST_CONNECTED = 5000
#: What an ablation can leave out. Without the text there is no context, without the graph no GCN.
PARTS = ("text", "context", "graph", "gcn", "pair-head")
NETWORKS = ("default", "paper")
DEFAULT_SALTS = ("1", "2", "3")
DEFAULT_TOP = 5000
DEFAULT_MIN_CONFIDENCE = 0.3
#: At the same confidence, these relations were judged false more often than the others.
STRICTER = {"IsA": 0.5, "MannerOf": 0.5, "PartOf": 0.4, "UsedFor": 0.4}


class ModelOptions(TypedDict, total=False):
    """The six keyword arguments by which `mine`, `train`, `predict` and `evaluate` get a model."""

    #: `default` or `paper`.
    model: str
    hops: int
    neighbours: int
    seed: int
    vectors: StrPath | None
    #: `auto`, `cpu`, `cuda` or `cuda:N`.
    device: str


@dataclass(frozen=True)
class ModelSettings:
    """A model is reused only with the settings that it was trained with."""

    hops: int = 1
    #: The most edges of a concept that the GCN reads.
    neighbours: int = 100
    seed: int = 0
    #: A hub model, a model's folder, or a file of word vectors. None for the default pair.
    vectors: str | None = None
    without: tuple[str, ...] = ()
    network: str = NETWORKS[0]

    def __post_init__(self) -> None:
        if not 1 <= self.hops <= MOST_HOPS or self.neighbours < 1 or not 0 <= self.seed < 2**32:
            raise InputError(
                f"Cannot use hops={self.hops}, neighbours={self.neighbours}, seed={self.seed}: "
                f"hops runs from 1 to {MOST_HOPS}, neighbours from 1, seed from 0 to 2**32 - 1."
            )
        if unknown := set(self.without).difference(PARTS):
            raise InputError(f"There is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
        if self.network not in NETWORKS:
            raise InputError(f"There is no model {self.network!r}. Choose {' or '.join(NETWORKS)}.")
        if self.is_paper and self.without:
            raise InputError("`kbc reproduce mining` has the ablations of the paper's model.")

    @classmethod
    def of(cls, options: ModelOptions, without: Sequence[str] = ()) -> Self:
        """Check a call's options, and return those that a model depends on: all but the device."""
        if unknown := options.keys() - ModelOptions.__optional_keys__:
            raise TypeError(f"There is no option {min(unknown)!r}.")
        parts = (without,) if isinstance(without, str) else tuple(without)
        vectors = options.get("vectors")
        source = None if vectors is None else os.fspath(vectors)
        try:
            (source or "").encode()  # a model's card records it
        except UnicodeEncodeError as error:
            raise not_utf8(error) from error
        return cls(
            options.get("hops", cls.hops),
            options.get("neighbours", cls.neighbours),
            options.get("seed", cls.seed),
            source,
            parts,
            options.get("model", cls.network),
        )

    @property
    def is_paper(self) -> bool:
        return self.network == "paper"

    @property
    def reads_text(self) -> bool:
        return "text" not in self.without

    @property
    def reads_graph(self) -> bool:
        return "graph" not in self.without

    @property
    def caps(self) -> list[int]:
        return [self.neighbours] + [min(self.neighbours, FAR_NEIGHBOURS)] * (self.hops - 1)


def checked_seeds(seeds: Sequence[int]) -> list[int]:
    if not seeds or not all(0 <= seed < 2**32 for seed in seeds):
        raise InputError("Give at least one seed, each from 0 to 2**32 - 1.")
    return list(dict.fromkeys(seeds))


@dataclass(frozen=True)
class Selection:
    """Which scored triples become candidates."""

    top: int
    #: None for the default, which depends on the relation.
    min_confidence: float | None
    #: Empty for the default: the typed relations, or all of them if `unfiltered`.
    relations: Sequence[str]
    unfiltered: bool
    new_concepts: bool = True
    #: True for `predict`, whose answers include known facts, each scored without its own edges.
    answers_question: bool = False

    def __post_init__(self) -> None:
        if self.top < 1 or not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError("top must be at least 1, and min_confidence between 0 and 1.")

    @property
    def measure(self) -> str:
        """The column that thresholds hold for. By default decisions only reorder the queue."""
        return "score" if self.min_confidence is None else "confidence"

    def threshold(self, relation: str) -> float:
        if self.min_confidence is not None:
            return self.min_confidence
        return ({} if self.unfiltered else STRICTER).get(relation, DEFAULT_MIN_CONFIDENCE)
