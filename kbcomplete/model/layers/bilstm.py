"""Defines a bidirectional LSTM over padded sentences."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """Runs one LSTM over each row and another over the row reversed, and joins their states.

    x: [rows, tokens, in_size], padded on the right; lengths: [rows].
    Returns [rows, tokens, 2 * size], whose values at padded positions mean nothing.

    Packed sequences would give the same result, but miss the fused CPU kernel.
    """

    def __init__(self, in_size: int, size: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(in_size, size, batch_first=True)
        self.backward = nn.LSTM(in_size, size, batch_first=True)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        rows, tokens, _ = x.shape
        positions = torch.arange(tokens, device=x.device)
        # This index reverses each row's tokens, and keeps the padding on the right.
        mirror = (lengths[:, None] - 1 - positions) % tokens
        mirror = (mirror + torch.arange(rows, device=x.device)[:, None] * tokens).flatten()

        def mirrored(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror).view(rows, tokens, -1)

        # Under autocast cuDNN would run in float16, whose gradients need scaling.
        with torch.autocast(x.device.type, enabled=False):
            x = x.float()
            return torch.cat([self.onward(x)[0], mirrored(self.backward(mirrored(x))[0])], dim=2)
