"""Implements the network of Zou, Lu and Sun, and their baselines, which leave parts of it out."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.layers.bilstm import BiLSTM
from kbcomplete.model.layers.dilated_cnn import DilatedCNN
from kbcomplete.model.layers.gcn import RelationWeightedConv
from kbcomplete.model.layers.highway import Highway
from kbcomplete.model.layers.window_cnn import WindowCNN
from kbcomplete.relations import RelationSet

_STATE_SIZE, _GCN_SIZE, _MARGIN = 64, 192, 2


@dataclass(frozen=True)
class PaperLayers:
    """Chooses the layers of a `PaperNetwork`. The defaults give the paper's full network."""

    #: The text encoder: a dilated CNN over the BiLSTM, the BiLSTM's state at the phrase's first
    #: word, a CNN over the word vectors alone, or none.
    text: Literal["dilated", "states", "words", None] = "dilated"
    #: The number of GCN layers, or 0 for no GCN.
    hops: int = 1
    #: Whether the GCN learns a weight for each relation. If not, every weight stays at 1.
    importance: bool = True
    #: Whether the highway layer runs over both phrases' GCN outputs together, or over each apart.
    highway: Literal["together", "apart", None] = "together"
    #: The size of a hidden layer before the output, or 0 for none.
    hidden: int = 0


class PaperNetwork(nn.Module):
    """Computes W [L_1; L_2; highway([K_1; K_2])] + b, for context L and knowledge K of each phrase.

    Each pair is read in one or more orders. `turned` is [orders, pairs], and is true where phrase 1
    is the pair's second end.

    Returns [orders, pairs, 1 + relations]: the logit of no relation, then of each relation.
    """

    symmetric: Tensor

    def __init__(
        self, vector_size: int, longest_phrase: int, layers: PaperLayers, relations: RelationSet
    ) -> None:
        super().__init__()
        self.register_buffer("symmetric", torch.from_numpy(relations.symmetric), persistent=False)
        self.layers, size = layers, 0
        if layers.text == "words":
            self.words, size = WindowCNN(vector_size), WindowCNN.size
        elif layers.text:
            self.lstm, size = BiLSTM(vector_size, _STATE_SIZE // 2), 2 * _STATE_SIZE
        if layers.text == "dilated":
            self.cnn = DilatedCNN(_STATE_SIZE, _STATE_SIZE, longest=longest_phrase, margin=_MARGIN)
        self.gcn = nn.ModuleList()
        for sizes in pairwise([vector_size, *[_GCN_SIZE] * layers.hops]):
            layer = RelationWeightedConv(*sizes, len(relations), normalise=False)
            layer.importance.requires_grad_(layers.importance)
            # The bias is added once for each edge, so it starts at zero.
            nn.init.zeros_(layer.linear.bias)
            self.gcn.append(layer)
        if layers.hops and layers.highway:
            self.highway = Highway(_GCN_SIZE * (2 if layers.highway == "together" else 1))
        size += 2 * _GCN_SIZE * bool(layers.hops)
        hidden = [nn.Linear(size, layers.hidden), nn.ReLU()] if layers.hidden else []
        self.output = nn.Sequential(*hidden, nn.Linear(layers.hidden or size, 1 + len(relations)))

    def forward(self, batch: PairBatch, turned: Tensor) -> Tensor:
        def in_order(by_end: Tensor) -> Tensor:
            """Turn [2, pairs] into [orders, pairs, 2], with phrase 1 first."""
            return torch.stack([by_end.T.where(~one[:, None], by_end.T.flip(1)) for one in turned])

        features = []
        if self.layers.text:
            features.append(self._context(batch, in_order(batch.end_spans)))
        if self.layers.hops:
            features.append(self._knowledge(batch, in_order(batch.ends)))
        logits: Tensor = self.output(torch.cat(features, dim=2))
        return logits.float()

    def as_scores(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """Return logits as `PairHead` does: [pairs] and [2, pairs, relations].

        Each pair is read in both orders, and phrase 1 is taken as the fact's head.
        """
        pairs, device = batch.ends.shape[1], batch.ends.device
        logits = self(batch, torch.arange(2, device=device).bool()[:, None].expand(2, pairs))
        linked = (logits[:, :, 1:].logsumexp(2) - logits[:, :, 0]).mean(0)
        # One softmax covers both orders, so that a fact and its reverse compete.
        shares = logits[:, :, 1:].transpose(0, 1).flatten(1).softmax(1)
        shares = shares.unflatten(1, (2, -1)).transpose(0, 1)
        return linked, shares.where(~self.symmetric, shares.sum(0)).logit(eps=1e-7)

    def _context(self, batch: PairBatch, spans: Tensor) -> Tensor:
        """Return [orders, pairs, size]: the text features [L_1; L_2].

        `spans` is [orders, pairs, 2], numbered as in `PairBatch.end_spans`. With the BiLSTM, a pair
        without a window gets zeros.
        """
        if self.layers.text == "words":
            tokens = _words_around(batch)[spans - 1]
            windows = embedding(tokens.clamp(min=0), batch.vectors) * (tokens >= 0)[..., None]
            return self.words(windows.flatten(2, 3).flatten(0, 1)).unflatten(0, spans.shape[:2])
        if not len(batch.spans):
            return batch.vectors.new_zeros(*spans.shape[:2], 2 * _STATE_SIZE)
        states = self.lstm(embedding(batch.tokens, batch.vectors), batch.lengths)
        if self.layers.text == "dilated":
            phrases = self.cnn(states, batch.spans)
        else:
            phrases = states[batch.spans[:, 0], batch.spans[:, 1]]
        return embedding(spans, nn.functional.pad(phrases, (0, 0, 1, 0))).flatten(2)

    def _knowledge(self, batch: PairBatch, ends: Tensor) -> Tensor:
        """Return [orders, pairs, 2 * _GCN_SIZE] for the nodes `ends`, [orders, pairs, 2]."""
        x = batch.vectors
        for layer, (edge_index, types, nodes) in zip(self.gcn, batch.by_layer(), strict=True):
            x = layer(x, edge_index, types // 2, nodes)
        if self.layers.highway == "apart":
            x = self.highway(x)
        both = embedding(ends, x).flatten(2)
        return self.highway(both) if self.layers.highway == "together" else both


def _words_around(batch: PairBatch) -> Tensor:
    """Return [phrases, 2 * _MARGIN + 1]: the tokens around each phrase's first word.

    Positions outside the phrase's sentence get -1.
    """
    row, start, _, sentence_start, sentence_end = batch.spans.T[:, :, None]
    position = start + torch.arange(-_MARGIN, _MARGIN + 1, device=start.device)
    inside = (position >= sentence_start) & (position < sentence_end)
    return batch.tokens[row, position * inside].where(inside, -1)
