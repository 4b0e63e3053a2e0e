"""What the neural readers share: training on batches of whole stories, and reading with them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from kbcomplete.model.device import mixed_precision, out_of_memory
from kbcomplete.qa.questions import Question, Reading, answer_key, are_right, score_table
from kbcomplete.training.classifier import Schedule, fit
from kbcomplete.util.progress import progress_bar

#: The places of some questions, and the network's input for their choices in that order.
Batch = tuple[list[int], Any]


class NeuralReader(ABC):
    """`network` gives each choice's logit, and its attention as [choices, most sentences]."""

    network: nn.Module
    device: torch.device
    #: Names the content of the vectors or the encoder that the reader starts from.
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
    def batches(self, questions: Sequence[Question]) -> Iterator[Batch]: ...

    def fit(
        self,
        train: Sequence[Question],
        dev: Sequence[Question],
        schedule: Schedule,
        checkpoints: Path,
    ) -> None:
        key, held = torch.from_numpy(answer_key(train)).to(self.device), list(self.batches(dev))

        def loss(batch: Batch) -> Tensor:
            logits = self._by_question(batch, train)[0]
            table = nn.utils.rnn.pad_sequence(list(logits), True, -torch.inf)
            return nn.functional.cross_entropy(table, key[batch[0]])

        def accuracy() -> float:
            return 100 * float(are_right(self._reading(iter(held), dev).scores, dev).mean())

        try:
            fit(self.network, list(self.batches(train)), loss, accuracy, schedule, checkpoints)
        except torch.OutOfMemoryError as error:
            raise out_of_memory(self.device, "name a smaller encoder") from error

    def read(self, questions: Sequence[Question]) -> Reading:
        self.network.eval()
        return self._reading(self.batches(questions), questions)

    @torch.no_grad()
    def _reading(self, batches: Iterator[Batch], questions: Sequence[Question]) -> Reading:
        scores, attention = {}, {}
        with (
            progress_bar("Reading", len(questions), " questions") as bar,
            mixed_precision(self.device),
        ):
            for batch in batches:
                its = zip(batch[0], *self._by_question(batch, questions), strict=True)
                for place, logits, weights in its:
                    scores[place] = logits.cpu().numpy()
                    lacking = len(questions[place].sentences) - weights.shape[1]  # or too many
                    attention[place] = nn.functional.pad(weights, (0, lacking)).cpu().numpy()
                bar.update(len(batch[0]))
        places = range(len(questions))
        return Reading(
            score_table(scores[one] for one in places), [attention[one] for one in places]
        )

    def _by_question(self, batch: Batch, questions: Sequence[Question]) -> list[Sequence[Tensor]]:
        places, inputs = batch
        counts = [len(questions[place].choices) for place in places]
        return [output.float().split(counts) for output in self.network(inputs)]
