"""A transformer that encodes a story once for all of its choices."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from kbcomplete.model.layers.dropout import Dropout

#: Their weights stay as they were, which saves a fifth of the training time.
_FROZEN_SHARE = 1 / 3


class Packs(NamedTuple):
    """A row holds the parts of a story and then its choices. All are [rows, tokens]."""

    tokens: Tensor
    positions: Tensor
    #: A part of the story is -1, -2 and so on, a choice its number from 1, and padding 0.
    segments: Tensor
    #: The sentence of a story's word, from 1, or else 0.
    sentences: Tensor


class PackedReader(nn.Module):
    """A part of the story attends to itself, and a choice to itself and the story.

    So a choice's score owes nothing to the others. Returns what `AttentionReader` does; the
    attention is that of the upper half of the layers, and zero in training.
    """

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder, self.output = encoder, nn.Linear(encoder.config.hidden_size, 1)
        layers = encoder.encoder.layer
        for part in (encoder.embeddings, *layers[: int(_FROZEN_SHARE * len(layers))]):
            part.requires_grad_(False)
        for module in list(encoder.modules()):
            if isinstance(dropout := getattr(module, "dropout", None), nn.Dropout):
                if hasattr(module, "query"):
                    dropout.p = 0.0  # the fused attention of a CPU has none
                else:
                    module.dropout = Dropout(dropout.p)

    def forward(self, packs: Packs) -> tuple[Tensor, Tensor]:
        segments, encoder = packs.segments, self.encoder
        mine, theirs = segments[:, None, :, None], segments[:, None, None, :]
        sees = (mine == theirs) | ((mine > 0) & (theirs < 0))
        encoder.set_attn_implementation("sdpa" if self.training else "eager")
        result = encoder(
            input_ids=packs.tokens,
            position_ids=packs.positions + getattr(encoder.embeddings, "padding_idx", -1) + 1,
            token_type_ids=(segments > 0) * (encoder.config.type_vocab_size - 1),
            attention_mask=torch.where(sees, 0.0, -1e9),
            output_attentions=not self.training,
        )
        one_hot = nn.functional.one_hot
        with torch.autocast(segments.device.type, enabled=False):
            choices = one_hot(segments.clamp(min=0))[:, :, 1:].float()
            choices /= choices.sum((0, 1))
            logits = self.output(
                torch.einsum("rtc,rth->ch", choices, result.last_hidden_state.float())
            )
            sentences = one_hot(packs.sentences)[:, :, 1:].float()
            if self.training:
                return logits[:, 0], logits.new_zeros(len(logits), sentences.shape[2])
            upper = result.attentions[len(result.attentions) // 2 :]
            weights = torch.stack([layer.mean(1) for layer in upper]).float().mean(0)
            return logits[:, 0], (choices.mT @ weights @ sentences).sum(0)
