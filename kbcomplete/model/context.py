"""Encodes each phrase in its sentences with the paper's contextual layer."""

from torch import Tensor, nn

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.layers.bilstm import BiLSTM
from kbcomplete.model.layers.dilated_cnn import DilatedCNN


class ContextEncoder(nn.Module):
    """Runs a BiLSTM over each two-sentence window, then a dilated CNN around each phrase.

    Returns [2, pairs, size], which is zero for a pair without a window.
    """

    def __init__(self, vector_size: int, size: int, longest_phrase: int) -> None:
        super().__init__()
        self.size = size
        self.words = nn.Linear(vector_size, size)
        self.lstm = BiLSTM(size, size // 2)
        self.cnn = DilatedCNN(size, size, longest=longest_phrase)

    def forward(self, batch: PairBatch) -> Tensor:
        if not len(batch.spans):
            return batch.vectors.new_zeros(*batch.end_spans.shape, self.size)
        words = self.words(nn.functional.embedding(batch.tokens, batch.vectors))
        words = nn.functional.layer_norm(words, (self.size,))
        phrases = self.cnn(self.lstm(words, batch.lengths), batch.spans)
        return nn.functional.embedding(batch.end_spans, nn.functional.pad(phrases, (0, 0, 1, 0)))
