"""Defines CN-100K's two tasks, triple classification and ranking, and measures a system on them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.evaluation.metrics import best_threshold, rank_among
from kbcomplete.facts import Triple
from kbcomplete.reproduce.cn100k.files import Cn100k, Part
from kbcomplete.util.arrays import Array, Mask

#: A triple, and True to ask for its tail or False to ask for its head.
Query = tuple[Triple, bool]
#: A ranker returns the scores of some phrases for each query. All other phrases tie below them.
Ranker = Callable[[Sequence[Query]], list[dict[str, float]]]
Classifier = Callable[[Sequence[Triple]], Array]


@dataclass(frozen=True)
class Cn100kResult:
    """One system's classification and ranking results on a subset of the test triples."""

    system: str
    #: `all`, or `pair seen` or `pair unseen`, by whether the training set has the triple's pair.
    subset: str
    triples: int
    true_triples: int
    accuracy: float
    #: The ranking metrics are filtered, over heads and tails, and None if no triple is true.
    mrr: float | None
    hits_at_1: float | None
    hits_at_10: float | None


def measure(system: str, data: Cn100k, classify: Classifier, rank: Ranker) -> list[Cn100kResult]:
    """Return a system's results on each subset of the test triples.

    Classification uses one threshold for all relations, chosen on the development sets.
    """
    triples, labels = [triple for triple, _ in data.test], labels_of(data.test)
    threshold = best_threshold(classify([triple for triple, _ in data.dev]), labels_of(data.dev))
    correct = (classify(triples) > threshold) == labels
    ranks = filtered_ranks(data, true_triples(data.test), rank)
    trained = {frozenset([triple.head, triple.tail]) for triple, _ in data.train}
    seen = np.array([frozenset([triple.head, triple.tail]) in trained for triple in triples])
    results = []
    for subset, chosen in {"all": seen | ~seen, "pair seen": seen, "pair unseen": ~seen}.items():
        subset_ranks = ranks[chosen[labels]]
        mrr, at_1, at_10 = (
            float(one.mean()) if len(subset_ranks) else None
            for one in (1 / subset_ranks, subset_ranks <= 1, subset_ranks <= 10)
        )
        if chosen.any():
            counts, accuracy = (int(chosen.sum()), len(subset_ranks)), float(correct[chosen].mean())
            results.append(Cn100kResult(system, subset, *counts, accuracy, mrr, at_1, at_10))
    return results


def filtered_ranks(data: Cn100k, triples: Sequence[Triple], rank: Ranker) -> Array:
    """Return [triples, 2]: the filtered rank of each triple's tail and of its head.

    Filtered means that the query's other true answers, in any part of `data`, are not rivals.
    """
    answers: defaultdict[tuple[str, str, bool], set[str]] = defaultdict(set)
    for head, relation, tail in (triple for part in data for triple in true_triples(part)):
        answers[head, relation, True].add(tail)
        answers[tail, relation, False].add(head)
    phrases = len(answer_phrases(data))
    queries = [(triple, for_tail) for triple in triples for for_tail in (True, False)]
    ranks = []
    for ((head, relation, tail), for_tail), scores in zip(queries, rank(queries), strict=True):
        given, answer = (head, tail) if for_tail else (tail, head)
        true = answers[given, relation, for_tail]
        rivals = np.full(phrases - len(true), -np.inf)
        scored = [score for phrase, score in scores.items() if phrase not in true]
        rivals[: len(scored)] = scored
        ranks.append(rank_among(rivals, scores.get(answer, -np.inf)))
    return np.reshape(ranks, (-1, 2))


def labels_of(part: Part) -> Mask:
    return np.array([value != 0 for _, value in part])


def true_triples(part: Part) -> list[Triple]:
    return [triple for triple, value in part if value != 0]


def answer_phrases(data: Cn100k) -> set[str]:
    """Return the heads and tails of all true triples, which are the answers to rank."""
    return {end for part in data for triple in true_triples(part) for end in triple[::2]}
