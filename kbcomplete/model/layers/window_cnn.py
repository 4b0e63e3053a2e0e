"""Defines the CNN of Kim's (2014) sentence classifier, for the words around two phrases."""

import torch
from torch import Tensor, nn

from kbcomplete.model.layers.dropout import Dropout

_WIDTHS, _MAPS = (3, 4, 5), 100


class WindowCNN(nn.Module):
    """Computes the maximum over t of relu(W [x_t; ...; x_{t+width-1}] + b) for each filter width.

    x: [rows, tokens, in_size]. Returns [rows, size], the maxima of all widths side by side.
    """

    size = len(_WIDTHS) * _MAPS

    def __init__(self, in_size: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(in_size, _MAPS, width) for width in _WIDTHS)
        self.dropout = Dropout(0.5)

    def forward(self, x: Tensor) -> Tensor:
        maxima = [filters(x.mT).max(dim=2).values for filters in self.filters]
        return self.dropout(torch.cat(maxima, dim=1).relu())
