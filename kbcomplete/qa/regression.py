"""Score choices with MITRE's logistic regression, optionally with features from the graph."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import Stemmer

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.facts import Triple
from kbcomplete.qa.knowledge import Knowledge, Link
from kbcomplete.qa.questions import Question, Reading, answer_key, score_table
from kbcomplete.util.arrays import Array

#: The count features of the paper's table 2. S, Q and A are the sets of stems in the story, the
#: question and the answer.
COUNTS = (
    *("|S ∩ A|", "answer length (words)", "answer length (chars)", "|Q ∩ A|"),
    *("story length (chars)", "story length (words)", "question length (chars)", "|S ∩ Q|"),
    "question length (words)",
)
_PORTER = Stemmer.Stemmer("porter")
_WEIGHTS_FILE = "weights.json"
Features = dict[str, float]


@lru_cache(1 << 16)
def _words_of(text: str) -> list[str]:
    """Return the tokens of `text` without punctuation and articles."""
    return [word for word in tokenise(text) if word[0].isalnum() and word not in ("a", "an", "the")]


@lru_cache(1 << 16)
def stems_of(text: str) -> frozenset[str]:
    """Return the Porter stems of the words in `text`, leaving out articles."""
    # The stem of "s" is empty.
    return frozenset(_PORTER.stemWord(word) or word for word in _words_of(text))


def features_of(question: Question, choice: str, links: Sequence[Link] = ()) -> Features:
    """Return the features of one choice: counts, word indicators, and counts of linking facts.

    A word feature's name is its story stem, question stem and answer stem, joined by tabs. A stem
    that the feature does not use is empty.
    """
    texts = (question.story, question.question, choice)
    s, q, a = map(stems_of, texts)
    s_words, q_words, a_words = (len(_words_of(text)) for text in texts)
    s_chars, q_chars, a_chars = map(len, texts)
    counts = (
        len(s & a),
        a_words,
        a_chars,
        len(q & a),
        s_chars,
        s_words,
        q_chars,
        len(s & q),
        q_words,
    )
    words = [f"{word}\t\t{word}" for word in s & a]
    words += [f"\t{asked}\t{word}" for asked in ("", *q) for word in a]
    features: Features = dict(zip(COUNTS, counts, strict=True)) | dict.fromkeys(sorted(words), 1)
    for (name, _), facts in _link_counts(links).items():
        features[name] = features.get(name, 0) + math.log1p(facts)
    return features


def _link_counts(links: Sequence[Link]) -> Counter[tuple[str, str]]:
    """Count the linking facts for each pair of a feature name and a concept of the choice."""
    return Counter((name, link.concept) for link in links for name in _link_features(link))


def _link_features(link: Link) -> tuple[str, str]:
    """Return the names of the two features that a link adds to: any relation, and its own."""
    return f"facts to the {link.reaches}", f"{link.fact.relation} to the {link.reaches}"


class Regression:
    """A linear model that scores each choice by itself, from the features of `features_of`."""

    def __init__(self, weights: Features, knowledge: Knowledge | None = None) -> None:
        self.weights, self.knowledge = weights, knowledge
        #: Each feature's standard deviation in the training set. It is not saved with the model.
        self.deviations: Features = {}

    @classmethod
    def trained(cls, questions: Sequence[Question], knowledge: Knowledge | None = None) -> Self:
        """Fit a regression that tells the right choices of `questions` from the wrong ones."""
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.utils.sparsefuncs import mean_variance_axis

        model, vectoriser = cls({}, knowledge), DictVectorizer()
        x = vectoriser.fit_transform(
            model._features(one, choice) for one in questions for choice in one.choices
        )
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        labels = [
            index == correct
            for one, correct in zip(questions, answer_key(questions), strict=True)
            for index in range(len(one.choices))
        ]
        # The length features are unscaled, so the default tolerance stops far from the optimum.
        fitted = LogisticRegression(solver="liblinear", tol=1e-7, max_iter=1000).fit(x, labels)
        names, variances = vectoriser.feature_names_, mean_variance_axis(x, axis=0)[1]
        model.weights = dict(zip(names, fitted.coef_[0].tolist(), strict=True))
        model.deviations = dict(zip(names, np.sqrt(variances).tolist(), strict=True))
        return model

    @classmethod
    def open(cls, folder: Path, knowledge: Knowledge | None = None) -> Self:
        weights = msgspec.json.decode((folder / _WEIGHTS_FILE).read_bytes(), type=Features)
        return cls(weights, knowledge)

    def save(self, folder: Path) -> None:
        (folder / _WEIGHTS_FILE).write_bytes(msgspec.json.encode(self.weights))

    def read(self, questions: Sequence[Question]) -> Reading:
        scores = ([self._score(one, choice) for choice in one.choices] for one in questions)
        return Reading(score_table(scores), list(map(self._attention, questions)))

    def facts_for(self, question: Question, choice: str) -> list[Triple]:
        """Return the facts that raise the choice's score, largest contribution first."""
        links, gains = self._links(question, choice), Counter[Triple]()
        counts = _link_counts(links)
        for link in links:
            for name in _link_features(link):
                facts = counts[name, link.concept]
                gains[link.fact] += self.weights.get(name, 0) * math.log1p(facts) / facts  # type: ignore[assignment]
        return [fact for fact, gain in gains.most_common() if gain > 0]

    def _links(self, question: Question, choice: str) -> list[Link]:
        return self.knowledge.links(question, choice) if self.knowledge else []

    def _features(self, question: Question, choice: str) -> Features:
        return features_of(question, choice, self._links(question, choice))

    def _score(self, question: Question, choice: str) -> float:
        features = self._features(question, choice)
        return sum(self.weights.get(name, 0) * value for name, value in features.items())

    def _attention(self, question: Question) -> Array:
        """Return [choices, sentences]: how much each sentence adds to each choice's score.

        A stem's gain for occurring in the story is split evenly among the sentences that contain
        it.
        """
        sentences = list(map(stems_of, question.sentences))
        attention = np.zeros((len(question.choices), len(sentences)))
        for row, choice in zip(attention, question.choices, strict=True):
            for word in sorted(stems_of(choice)):
                gain = self.weights[COUNTS[0]] + self.weights.get(f"{word}\t\t{word}", 0)
                containing = [index for index, words in enumerate(sentences) if word in words]
                row[containing] += max(gain, 0) / max(len(containing), 1)
        return attention
