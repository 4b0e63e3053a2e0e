"""Wrap a transformer so that it encodes a story once for all of its questions' choices."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from kbcomplete.model.layers.dropout import Dropout

#: This share of the layers, from the bottom, is frozen. That saves a fifth of the training time.
_FROZEN_SHARE = 1 / 3


class Packs(NamedTuple):
    """A batch of packs: token sequences that each hold a story's parts and then its choices.

    Every tensor is [rows, tokens], with one pack in each row.
    """

    tokens: Tensor
    positions: Tensor
    #: The story's parts are -1, -2 and so on, the batch's choices count from 1, and padding is 0.
    segments: Tensor
    #: For a word of the story, the number of its sentence, from 1. For any other token, 0.
    sentences: Tensor


class PackedReader(nn.Module):
    """A transformer that scores all the choices in a pack in one pass.

    A part of the story attends only to itself, and a choice to itself and the story, so a choice's
    score does not depend on the other choices. It returns the logits, [choices], and the attention,
    [choices, most sentences], which is a mean over the upper half of the layers and zero in
    training.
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
                    dropout.p = 0.0  # The CPU's fused attention kernel has no dropout.
                else:
                    module.dropout = Dropout(dropout.p)

    def forward(self, packs: Packs) -> tuple[Tensor, Tensor]:
        segments, encoder = packs.segments, self.encoder
        query_segment, key_segment = segments[:, None, :, None], segments[:, None, None, :]
        may_attend = (query_segment == key_segment) | ((query_segment > 0) & (key_segment < 0))
        encoder.set_attn_implementation("sdpa" if self.training else "eager")
        result = encoder(
            input_ids=packs.tokens,
            position_ids=packs.positions + getattr(encoder.embeddings, "padding_idx", -1) + 1,
            token_type_ids=(segments > 0) * (encoder.config.type_vocab_size - 1),
            attention_mask=torch.where(may_attend, 0.0, -1e9),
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
