"""Answering questions with a stored ensemble, and scoring it."""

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
    id: str
    question: str
    answer: str
    #: The answer's place among the choices, from 0.
    choice: int
    choices: list[str]
    probabilities: list[float]
    #: What the answer's score drew on most, the most first.
    sentences: list[str]
    facts: list[str]


@dataclass(frozen=True)
class QaAccuracy:
    """In percent, with the 95% interval."""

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
    """`model` is a folder; by default, the last that was trained in the graph's home."""
    asked = as_questions(questions)
    ensemble = _Ensemble(graph, asked, model, device)
    return [ensemble.answer(place, question) for place, question in enumerate(asked)]


def qa_evaluate(
    graph: Graph, questions: QuestionSource, *, model: StrPath | None = None, device: str = "auto"
) -> list[QaAccuracy]:
    """The accuracy of the ensemble and of each member, on all questions and on each type."""
    asked = as_questions(questions)
    answer_key(asked)
    ensemble = _Ensemble(graph, asked, model, device)
    scores = {name: reading.scores for name, reading in ensemble.readings.items()}
    types = np.array([one.type for one in asked])
    subsets = {kind: np.flatnonzero(types == kind) for kind in sorted(set(types.tolist()) - {""})}
    rows = []
    for system, its in ({"ensemble": ensemble.scores} | scores).items():
        for subset, places in [("all", np.arange(len(asked))), *subsets.items()]:
            right, among = are_right(its, asked)[places], [asked[place] for place in places]
            accuracy = 100 * float(right.mean())
            rows.append(QaAccuracy(system, subset, len(among), accuracy, *interval(right, among)))
    return rows


class _Ensemble:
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

    def answer(self, place: int, question: Question) -> Answer:
        scores = self.scores[place, : len(question.choices)]
        choice, odds = int(scores.argmax()), np.exp(scores - scores.max())
        attention = sum(
            (
                self._weights[kind] * shares(reading.attention[place][choice])
                for kind, reading in self.readings.items()
            ),
            np.zeros(len(question.sentences)),
        )
        best = np.argsort(-attention, kind="stable")[:_MOST_SENTENCES]
        knowing, text = self._members.get("knowledge"), question.choices[choice]
        is_heard = isinstance(knowing, Regression) and self._weights["knowledge"] > 0
        facts = knowing.facts_for(question, text) if is_heard else []  # type: ignore[union-attr]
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
