"""Fits and stores the linear probe that reads a verdict from a language model's hidden state."""

import csv
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE, PINNED, QUICK_JUDGE
from kbcomplete.facts import Triple
from kbcomplete.judge.statements import claim
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.arrays import Array

#: The probes that come with kbc, by their models' commits. `scripts/fit_judge.py` makes them.
SHIPPED_PROBES = {
    PINNED[name]: Path(__file__).parent / "fitted" / f"{Path(name).name}.safetensors"
    for name in (DEFAULT_JUDGE, QUICK_JUDGE)
}
#: The quick judge's probe for stated triples. `scripts/fit_reading.py` makes it.
STATEMENT_PROBE = Path(__file__).parent / "fitted" / "statements.safetensors"
EXAMPLES_FILE = Path(__file__).with_name("examples.tsv")
#: The ridge penalty is this times the square of the number of features. It is strong, because a
#: probe that fits one set of labels closely does worse on the next.
_PENALTY = 1 / 512
_FOLDS, _ROWS_A_RUN = 5, 40


class Example(NamedTuple):
    """A labelled triple. Those that come with kbc are model-labelled."""

    triple: Triple
    #: 3 is clearly true, 2 mostly true, 1 doubtful or merely possible, and 0 false.
    grade: int
    #: The graph model's score for a mined triple, and None for one that was written as an example.
    score: float | None

    @property
    def is_true(self) -> bool:
        return self.grade >= 2

    @property
    def target(self) -> float:
        """How true the text of the triple's claim is, from 0 to 1."""
        return 0.5 + claim(self.triple).sign * (self.grade / 3 - 0.5)


class Probe(NamedTuple):
    """Maps the hidden state after `depth` layers to the log odds that a statement is true."""

    depth: int
    weights: Tensor
    bias: Tensor

    def __call__(self, states: Tensor) -> Tensor:
        return states @ self.weights + self.bias

    def save(self, file: Path, about: object = None) -> None:
        write_tensors(file, self._asdict() | {"depth": torch.tensor(self.depth)}, about)

    @classmethod
    def load(cls, file: Path) -> Self:
        tensors, _ = read_tensors(file)
        return cls(int(tensors["depth"]), tensors["weights"], tensors["bias"])


def labelled_examples() -> list[Example]:
    """Return the examples that come with kbc."""
    with EXAMPLES_FILE.open(encoding="utf-8", newline="") as file:
        rows = csv.reader((line for line in file if not line.startswith("#")), delimiter="\t")
        return [
            Example(Triple(*triple), int(grade), float(score) if score else None)
            for *triple, grade, score in rows
        ]


def fit_probe(
    depth: int, states: Tensor, targets: Array, importance: Array | None = None
) -> tuple[Probe, Array]:
    """Fit a probe to targets from 0 to 1, and return it with each row's out-of-fold verdict.

    A ridge regression finds the direction of truth. Its outputs on held-out rows then set the
    scale, so a model that knows little gives verdicts near zero and barely moves a confidence.
    `importance` has a weight for each row.
    """
    from sklearn.linear_model import LogisticRegression

    mean, spread = states.mean(0), states.std(0) + 1e-3
    features, wanted = (states - mean) / spread, torch.tensor(targets - targets.mean()).float()
    weighted = (
        features if importance is None else features * torch.tensor(importance[:, None]).float()
    )
    gram, moments = weighted.T @ features, weighted.T @ wanted
    gram.diagonal().add_(_PENALTY * len(gram) ** 2)
    held_out = torch.empty(len(wanted))
    # Rows about one head are next to one another, so a run of rows stays in one fold.
    folds = torch.arange(len(wanted)) // _ROWS_A_RUN % _FOLDS
    for rows in (folds == fold for fold in range(_FOLDS)):
        fold = weighted[rows].T
        others = torch.linalg.solve(gram - fold @ features[rows], moments - fold @ wanted[rows])
        held_out[rows] = features[rows] @ others
    scaling = LogisticRegression(C=100).fit(held_out[:, None].numpy(), targets >= 0.5)
    slope, offset = float(scaling.coef_[0, 0]), float(scaling.intercept_[0])
    weights = slope * torch.linalg.solve(gram, moments) / spread
    probe = Probe(depth, weights, offset - mean @ weights)
    return probe, np.asarray(slope * held_out.numpy() + offset)
