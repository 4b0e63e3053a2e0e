"""Define and check the settings for training a model and for selecting candidates."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from kbcomplete.errors import InputError, not_utf8
from kbcomplete.facts import INFERRED, STATED, checked_basis
from kbcomplete.util.folders import StrPath

MOST_HOPS = 3
#: The most edges sampled for a concept beyond the first hop, where the subgraph grows quickly.
FAR_NEIGHBOURS = 5
#: The most neighbours that send an end a learned message for their likeness to the other end.
MOST_MESSAGES = 12
#: Training adds at least this many of the best-connected concepts to those of the corpus, so that a
#: small corpus does not give a weak model.
BEST_CONNECTED = 5000
#: The parts that an ablation can leave out. Leaving out `graph` also removes `gcn`. Only the
#: paper's network has `context` layers, so leaving them out of the default one changes nothing.
PARTS = ("text", "context", "graph", "gcn", "pair-head")
NETWORKS = ("default", "paper")
#: An evaluation hides a different set of facts for each salt.
DEFAULT_SALTS = ("1", "2", "3")
#: A raw ranking has this many triples unless `top` says otherwise. The default queue has no limit.
RAW_TOP = 5000
#: The default length of a queue that `complete` fills.
COMPLETED_TOP = 1000
#: The default threshold, at which about nine in ten of the queue's candidates are true.
DEFAULT_MIN_CONFIDENCE = 0.8
#: The default threshold on the graph model's score, where there is no judge.
DEFAULT_MIN_SCORE = 0.3
#: Higher ones for the relations whose candidates were false more often than others of that score.
STRICTER_SCORES = {"IsA": 0.5, "MannerOf": 0.5, "PartOf": 0.4, "UsedFor": 0.4}
#: The judge is not asked about a mined triple with a lower score, as it seldom lifts one into the
#: queue.
LOWEST_SCORE_JUDGED = 0.02
#: Nor is it asked about a statement whose text alone gives it a lower chance than this.
LOWEST_STATED_CHANCE = 0.1
#: The judge's budget in a mine, unless `top` is higher.
MOST_JUDGED = 30_000
#: With `top`, the judge reads this many triples for each candidate that is wanted, and never fewer
#: than these numbers for a mine and for a prediction.
_JUDGED_A_CANDIDATE, _FEWEST_JUDGED, _FEWEST_ANSWERS_JUDGED = 6, 1000, 30
#: An audit's default sample, and the precision that what it accepts must reach.
AUDIT_SAMPLE, AUDIT_PRECISION = 200, 0.9
#: The value of `--judge` that does without a language model.
NO_JUDGE = "none"


class ModelOptions(TypedDict, total=False):
    """The keyword arguments that choose the model in `mine`, `train`, `predict` and `evaluate`."""

    #: `default` or `paper`.
    model: str
    hops: int
    neighbours: int
    seed: int
    vectors: StrPath | None
    #: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.
    device: str


@dataclass(frozen=True)
class ModelSettings:
    """The settings that a model is trained with. A stored model is reused only if they match."""

    hops: int = 1
    #: The most edges of a concept that the GCN reads.
    neighbours: int = 100
    seed: int = 0
    #: The source of the concept vectors: a hub model, a model's folder, or a file of word vectors.
    #: None selects the default pair of sources.
    vectors: str | None = None
    #: The members of `PARTS` to leave out.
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
        """Check a call's options and build the settings from all of them except the device."""
        if unknown := options.keys() - ModelOptions.__optional_keys__:
            raise TypeError(f"There is no option {min(unknown)!r}.")
        parts = (without,) if isinstance(without, str) else tuple(without)
        vectors = options.get("vectors")
        source = None if vectors is None else os.fspath(vectors)
        try:
            (source or "").encode()  # The model's card stores it as UTF-8.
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

    @classmethod
    def for_ranking(cls, options: ModelOptions) -> Self:
        """Build the settings for a ranker, which has none of the graph model's layers to choose."""
        settings = cls.of(options)
        if settings != cls(seed=settings.seed, vectors=settings.vectors):
            raise InputError(
                "A ranking of your own graph takes no --model, --hops or --neighbours."
            )
        return settings

    @property
    def as_options(self) -> str:
        """Return the options of a command that asks for these settings."""
        names = {
            "hops": "hops",
            "neighbours": "neighbours",
            "seed": "seed",
            "vectors": "vectors",
            "network": "model",
        }
        changed = [name for name in names if getattr(self, name) != getattr(ModelSettings, name)]
        return " ".join(f"--{names[name]} {getattr(self, name)}" for name in changed)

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
        """The most edges to sample for a concept, at each hop."""
        return [self.neighbours] + [min(self.neighbours, FAR_NEIGHBOURS)] * (self.hops - 1)


def checked_seeds(seeds: Sequence[int]) -> list[int]:
    """Return the distinct seeds in order. Refuse an empty list or a seed that is out of range."""
    if not seeds or not all(0 <= seed < 2**32 for seed in seeds):
        raise InputError("Give at least one seed, each from 0 to 2**32 - 1.")
    return list(dict.fromkeys(seeds))


@dataclass(frozen=True)
class Selection:
    """The options that decide which scored triples become candidates."""

    #: None for the default: no limit, or RAW_TOP if `unfiltered`.
    top: int | None
    #: None for the default, which depends on the relation.
    min_confidence: float | None
    #: Empty for the default: the typed relations, or all of them if `unfiltered`.
    relations: Sequence[str]
    unfiltered: bool
    new_concepts: bool = True
    #: True for `predict`, whose answers include known facts, each scored without its own edges.
    answers_question: bool = False
    #: Whether a language model judges the triples, so that a confidence is more than a score.
    is_judged: bool = False
    #: One of BASES, or None for both.
    basis: str | None = None

    def __post_init__(self) -> None:
        if self.most < 1 or not 0 <= (self.min_confidence or 0) <= 1:
            raise InputError("top must be at least 1, and min_confidence between 0 and 1.")
        if checked_basis(self.basis, (STATED, INFERRED)) == STATED and self.unfiltered:
            raise InputError(
                "A raw ranking reads no statements. Leave out --unfiltered or --basis."
            )

    @property
    def most(self) -> int:
        """The most candidates that the queue may have."""
        if self.top is None:
            return RAW_TOP if self.unfiltered else sys.maxsize
        return self.top

    @property
    def measure(self) -> str:
        """The column of the candidate table that is compared with the thresholds.

        The default thresholds apply to the models' own `estimate`, so that reviewers' decisions
        only reorder the queue. A user's `min_confidence` applies to the calibrated `confidence`.
        """
        return "estimate" if self.min_confidence is None else "confidence"

    @property
    def most_judged(self) -> int:
        """The judge's budget: how many of the best-scored triples it reads."""
        if self.answers_question:
            return max(_FEWEST_ANSWERS_JUDGED, 2 * self.most)
        budget = min(MOST_JUDGED, _JUDGED_A_CANDIDATE * self.most)
        return max(_FEWEST_JUDGED, self.top or 0, budget)

    @property
    def stated_threshold(self) -> float:
        """The lowest value of `measure` for a stated triple, which is a chance even unjudged."""
        return DEFAULT_MIN_CONFIDENCE if self.min_confidence is None else self.min_confidence

    def threshold(self, relation: str) -> float:
        """Return the lowest value of `measure` for an inferred candidate of this relation."""
        if self.min_confidence is not None:
            return self.min_confidence
        if self.is_judged:
            return DEFAULT_MIN_CONFIDENCE
        return ({} if self.unfiltered else STRICTER_SCORES).get(relation, DEFAULT_MIN_SCORE)
