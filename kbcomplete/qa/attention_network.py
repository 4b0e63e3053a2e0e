"""Define the layers of MITRE's attention network (Merkhofer et al. 2018)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from kbcomplete.model.layers.bilstm import BiLSTM
from kbcomplete.model.layers.dropout import Dropout

SIZE, CHANNELS = 128, 4


class Texts(NamedTuple):
    """A padded batch of sentences, questions or choices."""

    #: [texts, tokens]: row indices into `ReaderBatch.vectors`, padded on the right.
    tokens: Tensor
    lengths: Tensor
    #: [texts, tokens, CHANNELS]: whether a word is in the story, and in the question; then its
    #: highest cosine with a word of each.
    channels: Tensor


class ReaderBatch(NamedTuple):
    """The network's input for a few stories. Each story and each question appears once."""

    #: [words, vector size]: unit vectors.
    vectors: Tensor
    sentences: Texts
    questions: Texts
    choices: Texts
    #: [choices]: the row in `questions` of each choice's question.
    question_of: Tensor
    #: [choices, most sentences]: the rows in `sentences` of each choice's story, padded with -1.
    sentences_of: Tensor


class Attention(nn.Module):
    """Scaled dot-product attention over a memory m: softmax(Q x (K m)^T / sqrt(size)) V m.

    `x` is [rows, tokens, size] and `memory` is [entries, size]. Each row of `x` attends to the
    entries that `memory_rows`, [rows, slots], lists for it, where -1 is padding. The outputs are
    the attended values, shaped like `x`, and the weights, [rows, tokens, slots].
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query, self.key_and_value = nn.Linear(size, size), nn.Linear(size, 2 * size)

    def forward(self, x: Tensor, memory: Tensor, memory_rows: Tensor) -> tuple[Tensor, Tensor]:
        key, value = embedding(memory_rows.clamp(min=0), self.key_and_value(memory)).chunk(2, dim=2)
        logits = self.query(x) @ key.mT / x.shape[2] ** 0.5
        weights = logits.masked_fill(memory_rows[:, None] < 0, -torch.inf).softmax(2)
        return weights @ value, weights


class AttentionReader(nn.Module):
    """A network in which each choice attends to its question and then to the story's sentences.

    It returns the logits, [choices], and the attention to the story, [choices, most sentences].
    """

    def __init__(self, vector_size: int) -> None:
        super().__init__()
        self.words, self.channels = nn.Linear(vector_size, SIZE), nn.Linear(CHANNELS, SIZE, False)
        self.lstm = BiLSTM(SIZE, SIZE // 2)
        self.sentence, self.reduction = (nn.LSTM(SIZE, SIZE, batch_first=True) for _ in range(2))
        self.to_question, self.to_story = Attention(SIZE), Attention(SIZE)
        self.output, self.dropout = nn.Linear(SIZE, 1), Dropout(0.5)

    def forward(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        # Dropout belongs before this layer: after it, the network overfits within three epochs.
        words = self.words(self.dropout(batch.vectors * batch.vectors.shape[1] ** 0.5))

        def encoded(texts: Texts) -> Tensor:
            # This equals one linear layer over a word's vector and its channels together, but
            # projects each distinct word only once.
            x = embedding(texts.tokens, words) + self.channels(4 * texts.channels)
            return self.dropout.forward(self.lstm(x.tanh(), texts.lengths))

        sentences = last_state(self.sentence, encoded(batch.sentences), batch.sentences.lengths)
        questions, x = encoded(batch.questions), encoded(batch.choices)
        slots = torch.arange(questions.shape[1], device=x.device)
        memory_rows = batch.question_of[:, None] * len(slots) + slots
        memory_rows = memory_rows.where(
            slots < batch.questions.lengths[batch.question_of, None], -1
        )
        x = x + self.to_question(x, questions.flatten(0, 1), memory_rows)[0]
        read, weights = self.to_story(x, self.dropout(sentences), batch.sentences_of)
        reduced = last_state(self.reduction, x + read, batch.choices.lengths)
        is_word = torch.arange(x.shape[1], device=x.device) < batch.choices.lengths[:, None]
        return self.output(self.dropout(reduced))[:, 0], (weights * is_word[:, :, None]).sum(1)


def last_state(layer: nn.RNNBase, x: Tensor, lengths: Tensor) -> Tensor:
    """Run `layer` over `x`, [texts, tokens, size], and return the state at each last token."""
    with torch.autocast(x.device.type, enabled=False):  # as in BiLSTM
        states: Tensor = layer(x.float())[0]
    return states[torch.arange(len(x), device=x.device), lengths - 1]
