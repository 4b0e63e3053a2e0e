"""Defines a dilated convolution over the words around a phrase."""

import torch
from torch import Tensor, nn


class DilatedCNN(nn.Module):
    """Encodes a phrase as the maximum over t of relu(W [h_{t-d}; h_t; h_{t+d}] + b).

    d is the dilation. t runs over the phrase and `margin` words on each side, within the phrase's
    sentence. States outside that range count as zero. A phrase has at most `longest` words.

    states: [rows, tokens, in_size]; spans: [phrases, 5], each the row, the phrase's start and end,
    and its sentence's start and end. Returns [phrases, out_size].
    """

    def __init__(
        self, in_size: int, out_size: int, *, longest: int, margin: int = 2, dilation: int = 2
    ) -> None:
        super().__init__()
        self.filters = nn.Linear(3 * in_size, out_size)
        self.longest, self.margin, self.dilation = longest, margin, dilation

    def forward(self, states: Tensor, spans: Tensor) -> Tensor:
        row, start, end, sentence_start, sentence_end = spans.T[:, :, None]
        width, d = self.longest + 2 * self.margin, self.dilation
        position = start - self.margin + torch.arange(width, device=states.device)
        inside = (position >= sentence_start) & (position < sentence_end.minimum(end + self.margin))
        index = row * states.shape[1] + position * inside
        # The three blocks of W (the taps) are applied once to each token, so that the phrases only
        # have to gather and add the results.
        size = self.filters.out_features
        taps = self.filters.weight.view(size, 3, -1).transpose(0, 1).flatten(0, 1)
        tapped = nn.functional.linear(states.flatten(0, 1), taps).index_select(0, index.flatten())
        before, at, after = (tapped.view(-1, width, 3 * size) * inside[:, :, None]).split(size, 2)
        pad = nn.functional.pad
        total = at + pad(before[:, :-d], (0, 0, d, 0)) + pad(after[:, d:], (0, 0, 0, d))
        strongest = total.masked_fill(~inside[:, :, None], -torch.inf).max(dim=1).values
        return torch.relu(strongest + self.filters.bias)
