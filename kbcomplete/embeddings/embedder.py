"""Load the text encoders that give the graph model its input vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from kbcomplete.embeddings.encoder_names import LARGE_ENCODER, SMALL_ENCODER
from kbcomplete.embeddings.phrase_vectors import PhraseVectors
from kbcomplete.graph.concepts import best_connected, concept_names
from kbcomplete.graph.connection import Graph
from kbcomplete.model.device import mixed_precision
from kbcomplete.settings import ModelSettings
from kbcomplete.util.arrays import Array

#: A file of word vectors is checked for coverage against this many best-connected concepts.
_CONCEPTS_CHECKED = 1000


@dataclass(frozen=True)
class Embedder:
    """One encoder for all phrases, and optionally a larger one for the concepts in scored pairs.

    The larger one is too slow for those concepts' neighbours, which are ten times as many.
    """

    embed: PhraseVectors
    larger: PhraseVectors | None

    @property
    def size(self) -> int:
        return self.embed.size

    @property
    def detail_size(self) -> int:
        """The width of the larger encoder's vectors, or 0 if there is no larger encoder."""
        return self.larger.size if self.larger else 0

    @property
    def identity(self) -> str:
        """A name for the vectors' content, which does not depend on where they are kept."""
        return "+".join(one.identity for one in (self.embed, self.larger) if one)

    def details(self, phrases: Sequence[str]) -> Array:
        """Return [phrases, detail_size]: each phrase's vector from the larger encoder."""
        if self.larger is None:
            return np.empty((len(phrases), 0), np.float16)
        details = self.larger(phrases)
        self.larger.unload()  # it takes half a gigabyte, and is seldom needed twice
        return details


def load_embedder(graph: Graph, settings: ModelSettings, device: torch.device) -> Embedder:
    """Fetch or open the encoders that `settings` ask for, and check that they suit the graph."""
    source, precision = settings.vectors, partial(mixed_precision, device)
    embed = PhraseVectors(SMALL_ENCODER if source is None else source, device, precision)
    embed.require_coverage(lambda: concept_names(graph, best_connected(graph, _CONCEPTS_CHECKED)))
    has_larger = source is None and not settings.is_paper
    return Embedder(embed, PhraseVectors(LARGE_ENCODER, device, precision) if has_larger else None)
