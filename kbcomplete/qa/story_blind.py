"""MITRE's baselines, which show how much can be guessed without the story."""

from collections.abc import Sequence

from kbcomplete.model.attention_reader import StoryBlindReader
from kbcomplete.model.fitting import Schedule
from kbcomplete.qa.attention import AttentionNetwork
from kbcomplete.qa.questions import Question

_SEPARATOR = " [sep] "


class AnswersOnly(AttentionNetwork):
    """A choice is scored as the last of all the choices, so their order says nothing."""

    architecture, schedule = StoryBlindReader, Schedule(epochs=4, rate=2e-3)

    def texts_of(self, question: Question) -> tuple[Sequence[str], Sequence[str]]:
        choices = list(question.choices)
        turns = (choices[end:] + choices[:end] for end in range(1, len(choices) + 1))
        return [_SEPARATOR], list(map(_SEPARATOR.join, turns))


class QuestionAndAnswers(AnswersOnly):
    def texts_of(self, question: Question) -> tuple[Sequence[str], Sequence[str]]:
        sentences, choices = super().texts_of(question)
        return sentences, [question.question + _SEPARATOR + text for text in choices]
