"""Provide the base class of the neural readers, which train and read on batches of stories."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from kbcomplete.model.device import mixed_precision, needing_memory
from kbcomplete.qa.questions import Question, Reading, answer_key, are_right, score_table
from kbcomplete.training.classifier import Schedule, fit
from kbcomplete.util.progress import progress_bar

#: The indices of some questions, and the network's input for their choices in that order.
Batch = tuple[list[int], Any]
_REMEDY = "name a smaller encoder"


class NeuralReader(ABC):
    """A member of an ensemble that scores choices with a neural network.

    `network` returns the logits, [choices], and the attention, [choices, most sentences].
    """

    network: nn.Module
    device: torch.device
    #: A fingerprint of the word vectors or the encoder that the reader starts from.
    identity: str
    default_source: ClassVar[str]
    schedule: ClassVar[Schedule]

    @abstractmethod
    def __init__(self, source: str, device: torch.device) -> None: ...

    @classmethod
    @abstractmethod
    def open(cls, folder: Path, device: torch.device) -> Self: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def batches(self, questions: Sequence[Question]) -> Iterator[Batch]:
        """Yield the network's inputs, in any order, so that each question is in one batch."""

    def fit(
        self,
        train: Sequence[Question],
        dev: Sequence[Question],
        schedule: Schedule,
        checkpoints: Path,
    ) -> None:
        """Train with cross-entropy over each question's choices, validating by dev accuracy."""
        key, dev_batches = (
            torch.from_numpy(answer_key(train)).to(self.device),
            list(self.batches(dev)),
        )

        def loss(batch: Batch) -> Tensor:
            logits = self._by_question(batch, train)[0]
            table = nn.utils.rnn.pad_sequence(list(logits), True, -torch.inf)
            return nn.functional.cross_entropy(table, key[batch[0]])

        def accuracy() -> float:
            return 100 * float(are_right(self._reading(iter(dev_batches), dev).scores, dev).mean())

        with needing_memory(self.device, _REMEDY):
            fit(self.network, list(self.batches(train)), loss, accuracy, schedule, checkpoints)

    def read(self, questions: Sequence[Question]) -> Reading:
        self.network.eval()
        return self._reading(self.batches(questions), questions)

    @torch.no_grad()
    def _reading(self, batches: Iterator[Batch], questions: Sequence[Question]) -> Reading:
        """Run the network on `batches`, and return its outputs in the order of `questions`."""
        scores, attention = {}, {}
        with (
            progress_bar("Reading", len(questions), " questions") as bar,
            mixed_precision(self.device),
            needing_memory(self.device, _REMEDY),
        ):
            for batch in batches:
                outputs = zip(batch[0], *self._by_question(batch, questions), strict=True)
                for index, logits, weights in outputs:
                    scores[index] = logits.cpu().numpy()
                    # If the batch has more sentences than this story, the negative pad trims them.
                    lacking = len(questions[index].sentences) - weights.shape[1]
                    attention[index] = nn.functional.pad(weights, (0, lacking)).cpu().numpy()
                bar.update(len(batch[0]))
        indices = range(len(questions))
        return Reading(
            score_table(scores[one] for one in indices), [attention[one] for one in indices]
        )

    def _by_question(self, batch: Batch, questions: Sequence[Question]) -> list[Sequence[Tensor]]:
        """Run the network on a batch, and return its logits and attention split by question."""
        indices, inputs = batch
        counts = [len(questions[index].choices) for index in indices]
        return [output.float().split(counts) for output in self.network(inputs)]
