"""Combines the judge's verdict and the graph model's score into the chance of being true."""

import functools
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kbcomplete.util.arrays import Array

#: Where a triple comes from. A mined one is scored with text and has been chosen for its score, so
#: the same two numbers mean something else than for a triple that a user asks about.
MINED, ASKED = "mined", "asked"
#: A mined triple with the quick judge's verdict, which counts for less beside the score.
SCREENED = "screened"
#: For each origin, the weights of `terms`: those that all relations share, and what each relation
#: adds to them. `scripts/fit_judge.py` writes this file.
WEIGHTS_FILE = Path(__file__).parent / "fitted" / "combination.json"
SHARED = "*"
#: The graph model tells nothing more by a score beyond these bounds.
_LOWEST_SCORE, _HIGHEST_SCORE = 1e-6, 0.99


def terms(verdicts: Array, scores: Array) -> Array:
    """Return [triples, 3]: a constant, the verdict, and the logit of the score."""
    within = scores.astype(float).clip(_LOWEST_SCORE, _HIGHEST_SCORE)
    return np.stack([np.ones(len(scores)), verdicts, np.log(within / (1 - within))], axis=1)


def combined(verdicts: Array, scores: Array, relations: Sequence[str], origin: str) -> Array:
    """Return the chance that a careful person calls each triple generally true.

    A triple whose verdict is NaN keeps its score.
    """
    fitted = _fitted()[origin]
    own = np.array([fitted.get(name, [0, 0, 0]) for name in relations]).reshape(-1, 3)
    logits = (terms(verdicts, scores) * (own + fitted[SHARED])).sum(axis=1)
    return np.where(np.isnan(verdicts), scores, (1 + np.tanh(logits / 2)) / 2)


@functools.cache
def _fitted() -> dict[str, dict[str, list[float]]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
