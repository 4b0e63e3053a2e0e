"""Gives a stated triple its chance of being true, from its wording and the models' opinions."""

import functools
import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from kbcomplete.corpus.documents import Passage
from kbcomplete.judge.combination import terms
from kbcomplete.reading.shard_reading import Occurrence
from kbcomplete.reading.statements import Statement
from kbcomplete.util.arrays import Array

#: For each set of opinions, the weights of a logistic regression by the names of `features`.
#: `scripts/fit_reading.py` writes this file.
WEIGHTS_FILE = Path(__file__).with_name("statement_weights.json")
#: The columns of the candidate table that hold a model's opinion, in the order in which they come.
OPINIONS = ("score", "screening", "verdict")
#: The weights for whether one passage says what a triple says.
SUPPORTING = "supporting"


def chances(statements: Sequence[Statement], opinions: Mapping[str, Array]) -> Array:
    """Return the chance that each statement is true and worth listing.

    `opinions` has a number for each statement under any of the names in OPINIONS.
    """
    weights = _fitted()[" ".join(["text", *opinions])]
    logits = np.array([_weighed(one, weights) for one in features(statements, opinions)])
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def features(
    statements: Sequence[Statement], opinions: Mapping[str, Array]
) -> list[dict[str, float]]:
    """Return each statement's features, with the opinions among them."""
    columns = dict(opinions)
    if "score" in columns:
        # The logit is centred and scaled, so that one penalty suits all weights.
        columns["score"] = terms(columns["score"], columns["score"])[:, 2] / 3 + 2
    rows = []
    for row, (triple, _, about_text) in enumerate(statements):
        shared = {name: float(column[row]) for name, column in columns.items()}
        shared |= {"constant": 1, "documents": about_text["documents"]}
        by_relation = {f"{name} for {triple.relation}": value for name, value in shared.items()}
        # A text that speaks in general leaves less to the models than a caption does.
        is_general = about_text["is general"]
        by_form = {f"{name} if general": value * is_general for name, value in shared.items()}
        rows.append(about_text | shared | by_relation | by_form)
    return rows


def best_passages(statement: Statement) -> list[Passage]:
    """Return the places that state a triple, first those that are the likeliest to say so."""
    weights = _fitted()[SUPPORTING]
    ranked = sorted(
        statement.occurrences, key=lambda one: -_weighed(passage_features(one), weights)
    )
    return [one.passage for one in ranked]


def passage_features(occurrence: Occurrence) -> dict[str, float]:
    return {
        "constant": 1,
        f"wording {occurrence.wording}": 1,
        f"generality {occurrence.generality}": 1,
        "main clause": occurrence.is_main,
        "sentences": occurrence.passage.sentences - 1,
        "length": math.log(occurrence.length / 10),
        "distance": math.log(max(1, occurrence.distance) / 3),
    }


def _weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


@functools.cache
def _fitted() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
