"""Define MITRE's baselines that show how much can be guessed without reading the story."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.functional import embedding

from kbcomplete.model.layers.dropout import Dropout
from kbcomplete.qa.attention import AttentionNetwork
from kbcomplete.qa.attention_network import SIZE, ReaderBatch, last_state
from kbcomplete.qa.questions import Question
from kbcomplete.training.classifier import Schedule

_SEPARATOR = " [sep] "


class StoryBlindReader(nn.Module):
    """Two GRU layers over each text of `batch.choices`, which holds all that the baseline reads.

    It returns the logits, [choices], and zeros for the attention, [choices, most sentences].
    """

    def __init__(self, vector_size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(vector_size, SIZE, num_layers=2, batch_first=True)
        self.output, self.dropout = nn.Linear(SIZE, 1), Dropout(0.5)

    def forward(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        x = embedding(batch.choices.tokens, batch.vectors * batch.vectors.shape[1] ** 0.5)
        state = last_state(self.gru, self.dropout(x), batch.choices.lengths)
        return self.output(self.dropout(state))[:, 0], x.new_zeros(batch.sentences_of.shape)


class AnswersOnly(AttentionNetwork):
    """The baseline that reads only the choices.

    To score a choice it reads all of them, rotated so that this one is last. Their order in the
    file therefore gives nothing away.
    """

    architecture, schedule = StoryBlindReader, Schedule(epochs=4, rate=2e-3)

    def texts_of(self, question: Question) -> tuple[Sequence[str], Sequence[str]]:
        choices = list(question.choices)
        rotations = (choices[end:] + choices[:end] for end in range(1, len(choices) + 1))
        return [_SEPARATOR], list(map(_SEPARATOR.join, rotations))


class QuestionAndAnswers(AnswersOnly):
    """The baseline that reads the question and then the choices."""

    def texts_of(self, question: Question) -> tuple[Sequence[str], Sequence[str]]:
        sentences, choices = super().texts_of(question)
        return sentences, [question.question + _SEPARATOR + text for text in choices]


READERS = {"a-only": AnswersOnly, "qa-only": QuestionAndAnswers}
