"""Assembles the network that scores facts from its encoders and its head."""

from dataclasses import dataclass

from torch import Tensor, nn

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.calibration import UNCALIBRATED, calibrated
from kbcomplete.model.context import ContextEncoder
from kbcomplete.model.head import PairHead
from kbcomplete.model.knowledge import Knowledge, KnowledgeEncoder
from kbcomplete.model.linear_head import LinearHead
from kbcomplete.model.loss import Scores
from kbcomplete.model.paper import PaperLayers, PaperNetwork
from kbcomplete.relations import RelationSet


@dataclass(frozen=True)
class Architecture:
    """Describes the layers and sizes of a `FactScorer`. It is stored in the model's card."""

    vector_size: int
    detail_size: int
    longest_phrase: int
    #: The number of GCN layers, or 0 for no GCN.
    hops: int
    reads_context: bool = True
    pair_aware: bool = True
    size: int = 192
    context_size: int = 64
    hidden: int = 512
    dropout: float = 0.5
    #: Whether to build the paper's network instead of the default encoders and head.
    paper: bool = False


class FactScorer(nn.Module):
    """Turns a `PairBatch` into calibrated `Scores`.

    It runs the context and knowledge encoders and then the head, or else the paper's network.
    """

    #: [2, 4]: the parameters of `calibrated` for pairs without text, then for pairs with text.
    calibration: Tensor

    def __init__(self, architecture: Architecture, relations: RelationSet) -> None:
        super().__init__()
        self.architecture = a = architecture
        self.relations = relations
        self.register_buffer("calibration", UNCALIBRATED.repeat(2, 1))
        self.context = self.knowledge = None
        if a.paper:
            layers = PaperLayers("dilated" if a.reads_context else None, a.hops)
            self.head: nn.Module = PaperNetwork(a.vector_size, a.longest_phrase, layers, relations)
            return
        if a.reads_context:
            self.context = ContextEncoder(a.vector_size, a.context_size, a.longest_phrase)
        if a.hops:
            self.knowledge = KnowledgeEncoder(a.vector_size, a.size, a.hops, relations.edge_types)
        self.head = (
            PairHead(
                a.vector_size + a.detail_size,
                a.size,
                a.context_size,
                a.hidden,
                a.dropout,
                relations,
            )
            if a.pair_aware
            else LinearHead(a.vector_size + a.size + a.context_size, relations)
        )

    def forward(self, batch: PairBatch) -> Scores:
        logits = self.head.as_scores if isinstance(self.head, PaperNetwork) else self._logits
        return calibrated(Scores(*logits(batch)), self.calibration[batch.has_text.long()])

    def _logits(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        """Run the encoders and the head. Zeros stand in for an encoder that is left out."""
        a, concepts, zeros = self.architecture, len(batch.degrees), batch.vectors.new_zeros
        knowledge = (
            self.knowledge(batch)
            if self.knowledge
            else Knowledge(zeros(concepts, a.size), zeros(concepts, a.vector_size))
        )
        context = self.context(batch) if self.context else zeros(*batch.ends.shape, a.context_size)
        logits: tuple[Tensor, Tensor] = self.head(batch, knowledge, context)
        return logits
