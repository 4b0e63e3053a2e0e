"""Adds the judge's verdicts to the graph model's answers on CN-100K."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from kbcomplete.facts import Triple
from kbcomplete.judge.judge import Judge
from kbcomplete.relations import RELATIONS
from kbcomplete.reproduce.cn100k.files import Cn100k
from kbcomplete.reproduce.cn100k.tasks import (
    Classifier,
    Query,
    Ranker,
    filtered_ranks,
    labels_of,
    true_triples,
)
from kbcomplete.util.arrays import Array

#: The judge reads this many of a query's best answers that the training set lacks.
_RERANKED = 5
#: The verdict's weight in a ranking is chosen among these, on about this many true dev triples.
_WEIGHTS, _TRIPLES_TUNED_ON = (0.0, 0.1, 0.2, 0.4, 0.8, 1.6), 150
_LOWEST_LOG_SCORE = -20.0


class Reranked:
    """A classifier and a ranker that weigh the graph model against the judge, as dev data says."""

    def __init__(self, data: Cn100k, classify: Classifier, rank: Ranker, judge: Judge) -> None:
        self._classify, self._rank, self._judge = classify, rank, judge
        self._trained = set(true_triples(data.train))
        dev = self._features([triple for triple, _ in data.dev])
        self._regression = LogisticRegression().fit(dev, labels_of(data.dev))

        true = true_triples(data.dev)
        true = true[:: max(1, len(true) // _TRIPLES_TUNED_ON)]
        ranked = rank([(triple, for_tail) for triple in true for for_tail in (True, False)])

        def reciprocal_rank(weight: float) -> float:
            reranker = partial(self._reranked, ranked=ranked, weight=weight)
            return float((1 / filtered_ranks(data, true, reranker)).mean())

        self.weight = max(_WEIGHTS, key=reciprocal_rank)

    def classify(self, triples: Sequence[Triple]) -> Array:
        return np.asarray(self._regression.decision_function(self._features(triples)))

    def rank(self, queries: Sequence[Query]) -> list[dict[str, float]]:
        return self._reranked(queries, self._rank(queries), self.weight)

    def _features(self, triples: Sequence[Triple]) -> Array:
        scores = self._classify(triples).clip(min=_LOWEST_LOG_SCORE)
        return np.stack([scores, self._judge.verdicts(triples, RELATIONS)], axis=1)

    def _reranked(
        self, queries: Sequence[Query], ranked: list[dict[str, float]], weight: float
    ) -> list[dict[str, float]]:
        """Reorder each query's best answers. They keep their places above all the others."""
        best: list[dict[str, Triple]] = []
        for (asked, for_tail), scores in zip(queries, ranked, strict=True):
            answers = sorted(scores, key=scores.__getitem__, reverse=True)
            triples = {
                one: asked._replace(**{"tail" if for_tail else "head": one}) for one in answers
            }
            new = [answer for answer in answers if triples[answer] not in self._trained]
            best.append({answer: triples[answer] for answer in new[:_RERANKED]})
        judged = [triple for one in best for triple in one.values()]
        verdicts = iter(self._judge.verdicts(judged, RELATIONS))
        reranked = []
        for chosen, scores in zip(best, ranked, strict=True):
            combined = {answer: scores[answer] + weight * next(verdicts) for answer in chosen}
            order = sorted(combined, key=combined.__getitem__, reverse=True)
            reranked.append(scores | dict(zip(order, map(scores.__getitem__, chosen), strict=True)))
        return reranked
