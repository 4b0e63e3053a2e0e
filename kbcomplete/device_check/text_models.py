"""Runs the encoders, the judge and the readers on a device, through the classes that users run.

Each function takes the folder of `write_untrained_models`, and yields tensors whose last dimension
holds vectors that should point the same way on every device.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from kbcomplete.device_check.untrained import ENCODERS, JUDGES, READER, SENTENCES
from kbcomplete.embeddings.transformer import Transformer
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.model.device import mixed_precision, seeded
from kbcomplete.model.layers.dropout import Dropout
from kbcomplete.qa.attention import AttentionNetwork
from kbcomplete.qa.encoder import Encoder
from kbcomplete.qa.questions import Question
from kbcomplete.util.arrays import Array

_VECTOR_SIZE = 32


class _AttentionOverRandomVectors(AttentionNetwork):
    """The attention reader, without the cache that real word vectors are kept in."""

    def __init__(self, _source: str, device: torch.device) -> None:
        self.device, self.network = device, self.architecture(_VECTOR_SIZE).to(device)

    def vectors_of(self, words: Sequence[str]) -> Array:
        return np.random.default_rng(0).normal(0, _VECTOR_SIZE**-0.5, (len(words), _VECTOR_SIZE))


def _encoders(folder: Path, device: torch.device) -> Iterator[Tensor]:
    for kind in ENCODERS:
        encoder = Transformer(str(folder / kind), device, partial(mixed_precision, device))
        yield torch.cat([vectors for _, vectors in encoder.embed(SENTENCES)])


def _judges(folder: Path, device: torch.device) -> Iterator[Tensor]:
    for kind in JUDGES:
        model = LanguageModel(ModelFiles(str(folder / kind)), device)
        prompt, texts = SENTENCES[0], model.encode(SENTENCES)
        yield torch.cat([states for _, states in model.states(prompt, texts, [3])])
        chances = model.next_tokens(prompt, texts)
        yield chances - chances.mean(1, keepdim=True)


def _readers(folder: Path, device: torch.device) -> Iterator[Tensor]:
    """Yield each reader's gradients from a step of training, and then its attention in reading."""
    story = ". ".join(SENTENCES)
    questions = [Question(story, "she cuts", ["an onion", "the stove"], 0)]
    for kind in (Encoder, _AttentionOverRandomVectors):
        with seeded(0, device):
            reader = kind(str(folder / READER), device)
        # Training takes other kernels than reading does, but dropout would differ between devices.
        for layer in reader.network.train().modules():
            if isinstance(layer, Dropout | nn.Dropout):
                layer.eval()
        ((_, inputs),) = reader.batches(questions)
        with mixed_precision(device):
            logits, _ = reader.network(inputs)
        logits.sum().backward()
        weights = reader.network.parameters()
        yield torch.cat([one.grad.flatten() for one in weights if one.grad is not None])
        with torch.no_grad(), mixed_precision(device):
            yield reader.network.eval()(inputs)[1]


#: These are in the order of the fields of `DeviceReport`.
TEXT_MODELS = {"text encoder": _encoders, "judge": _judges, "reader": _readers}
