"""Answer questions with a stored ensemble, and measure its accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.errors import ModelError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import is_loaded
from kbcomplete.qa.ensemble import combined
from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.members import Member, open_member
from kbcomplete.qa.question_files import QuestionSource, as_questions
from kbcomplete.qa.questions import Question, answer_key, are_right, shares
from kbcomplete.qa.regression import Regression
from kbcomplete.qa.statistics import interval
from kbcomplete.qa.store import QaModel
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log

_MOST_SENTENCES, _MOST_FACTS = 2, 3


@dataclass(frozen=True)
class Answer:
    """The choice that the ensemble made for one question, with the evidence behind it."""

    id: str
    question: str
    answer: str
    #: The answer's index in `choices`, from 0.
    choice: int
    choices: list[str]
    probabilities: list[float]
    #: The story's sentences and the graph's facts that support the answer, strongest first.
    sentences: list[str]
    facts: list[str]


@dataclass(frozen=True)
class QaAccuracy:
    """One system's accuracy on a subset of questions, in percent, with its 95% interval."""

    system: str
    #: `all`, or a type of question.
    subset: str
    questions: int
    accuracy: float
    low: float
    high: float


def qa_answer(
    graph: Graph, questions: QuestionSource, *, model: StrPath | None = None, device: str = "auto"
) -> list[Answer]:
    """Answer each question with a trained ensemble.

    `model` is the ensemble's folder. The default is the one last trained in the graph's home.
    """
    asked = as_questions(questions)
    ensemble = _Ensemble(graph, asked, model, device)
    return [ensemble.answer(index, question) for index, question in enumerate(asked)]


def qa_evaluate(
    graph: Graph, questions: QuestionSource, *, model: StrPath | None = None, device: str = "auto"
) -> list[QaAccuracy]:
    """Return the accuracy of the ensemble and each member, overall and by type of question."""
    asked = as_questions(questions)
    answer_key(asked)
    ensemble = _Ensemble(graph, asked, model, device)
    scores = {name: reading.scores for name, reading in ensemble.readings.items()}
    types = np.array([one.type for one in asked])
    subsets = {kind: np.flatnonzero(types == kind) for kind in sorted(set(types.tolist()) - {""})}
    rows = []
    for system, system_scores in ({"ensemble": ensemble.scores} | scores).items():
        for subset, indices in [("all", np.arange(len(asked))), *subsets.items()]:
            right, among = (
                are_right(system_scores, asked)[indices],
                [asked[index] for index in indices],
            )
            accuracy = 100 * float(right.mean())
            rows.append(QaAccuracy(system, subset, len(among), accuracy, *interval(right, among)))
    return rows


class _Ensemble:
    """A stored ensemble, with each member's reading of `questions` and their combined scores."""

    def __init__(
        self, graph: Graph, questions: Sequence[Question], folder: StrPath | None, device: str
    ) -> None:
        model, knowledge = QaModel.open(graph.home, folder), None
        self._weights = model.card.weights
        if "knowledge" in self._weights and is_loaded(graph):
            knowledge = Knowledge(graph, questions)
        elif "knowledge" in self._weights:
            log.info("No graph is loaded, so the model answers without its facts.")
            self._weights = model.card.weights_without_graph
        self._members: dict[str, Member] = {}
        for kind in self._weights:
            try:
                self._members[kind] = open_member(kind, model.folder / kind, knowledge, device)
            except (OSError, ValueError, KeyError, RuntimeError) as error:
                raise ModelError(
                    f"{model.folder / kind} is missing or damaged ({error})."
                ) from error
        self.readings = {kind: member.read(questions) for kind, member in self._members.items()}
        each = np.stack([reading.scores for reading in self.readings.values()])
        self.scores = combined(each, np.array(list(self._weights.values())))

    def answer(self, index: int, question: Question) -> Answer:
        """Return the answer to `question`, which is at `index` among the ensemble's questions."""
        scores = self.scores[index, : len(question.choices)]
        choice, odds = int(scores.argmax()), np.exp(scores - scores.max())
        attention = sum(
            (
                self._weights[kind] * shares(reading.attention[index][choice])
                for kind, reading in self.readings.items()
            ),
            np.zeros(len(question.sentences)),
        )
        best = np.argsort(-attention, kind="stable")[:_MOST_SENTENCES]
        regression, text = self._members.get("knowledge"), question.choices[choice]
        uses_facts = isinstance(regression, Regression) and self._weights["knowledge"] > 0
        facts = regression.facts_for(question, text) if uses_facts else []  # type: ignore[union-attr]
        return Answer(
            question.id,
            question.question,
            text,
            choice,
            list(question.choices),
            (odds / odds.sum()).tolist(),
            [question.sentences[one] for one in best if attention[one] > 0],
            [" ".join(fact) for fact in facts[:_MOST_FACTS]],
        )
