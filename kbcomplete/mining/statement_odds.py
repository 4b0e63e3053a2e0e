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
#: The weights that add the default judge's verdict to the screened odds, and those for whether one
#: passage says what a triple says.
JUDGED, SUPPORTING = "judged", "supporting"


def chances(statements: Sequence[Statement], opinions: Mapping[str, Array]) -> Array:
    """Return the chance that each statement is true and not trivial.

    `opinions` has a number for each statement under any of the names in OPINIONS. After a
    screening, the verdict is NaN for those that the judge did not need to read.
    """
    if not {"screening", "verdict"} <= opinions.keys():
        return _sigmoid(log_odds(statements, opinions))
    unscreened, screened = (
        log_odds(statements, {name: opinions[name] for name in OPINIONS[:count]})
        for count in (1, 2)
    )
    rows = judged_features(statements, unscreened, screened, opinions["verdict"])
    judged = np.array([_weighed(one, _fitted()[JUDGED]) for one in rows])
    return _sigmoid(np.where(np.isnan(opinions["verdict"]), screened, judged))


def log_odds(statements: Sequence[Statement], opinions: Mapping[str, Array]) -> Array:
    weights = _fitted()[" ".join(["text", *opinions])]
    return np.array([_weighed(one, weights) for one in features(statements, opinions)], float)


def judged_features(
    statements: Sequence[Statement], unscreened: Array, screened: Array, verdicts: Array
) -> list[dict[str, float]]:
    """Return what the last regression reads: the odds so far, and the default judge's verdict."""
    rows = []
    for statement, *numbers in zip(statements, unscreened, screened, verdicts, strict=True):
        shared = dict(
            zip(("constant", "unscreened", "screened", "verdict"), (1, *numbers), strict=True)
        )
        rows.append(shared | _if_general(shared, statement))
    return rows


def features(
    statements: Sequence[Statement], opinions: Mapping[str, Array]
) -> list[dict[str, float]]:
    """Return each statement's features, with the opinions among them."""
    columns = dict(opinions)
    if "score" in columns:
        # The logit is centred and scaled, so that one penalty suits all weights.
        columns["score"] = terms(columns["score"], columns["score"])[:, 2] / 3 + 2
    rows = []
    for row, statement in enumerate(statements):
        triple, _, about_text = statement
        shared = {name: float(column[row]) for name, column in columns.items()}
        shared |= {"constant": 1, "documents": about_text["documents"]}
        by_relation = {f"{name} for {triple.relation}": value for name, value in shared.items()}
        rows.append(about_text | shared | by_relation | _if_general(shared, statement))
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


def _if_general(features: Mapping[str, float], statement: Statement) -> dict[str, float]:
    """Repeat features for a general statement, which leaves less to the models than a caption."""
    return {f"{name} if general": one * statement.is_general for name, one in features.items()}


def _sigmoid(logits: Array) -> Array:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _weighed(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in features.items())


@functools.cache
def _fitted() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
