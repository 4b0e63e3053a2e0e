"""The default network."""

from dataclasses import dataclass

from torch import Tensor, nn

from kbcomplete.model.batch import PairBatch
from kbcomplete.model.calibration import UNCALIBRATED, calibrated
from kbcomplete.model.context import ContextEncoder
from kbcomplete.model.head import PairHead
from kbcomplete.model.knowledge import Knowledge, KnowledgeEncoder
from kbcomplete.model.linear_head import LinearHead
from kbcomplete.model.loss import Scores


@dataclass(frozen=True)
class Architecture:
    vector_size: int
    detail_size: int
    longest_phrase: int
    #: 0 for no GCN.
    hops: int
    reads_context: bool = True
    pair_aware: bool = True
    size: int = 192
    context_size: int = 64
    hidden: int = 512
    dropout: float = 0.5


class FactScorer(nn.Module):
    """Context and knowledge layers under the pair-aware head."""

    #: For pairs without text, and with it.
    calibration: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = a = architecture
        self.context = (
            ContextEncoder(a.vector_size, a.context_size, a.longest_phrase)
            if a.reads_context
            else None
        )
        self.knowledge = KnowledgeEncoder(a.vector_size, a.size, a.hops) if a.hops else None
        self.head = (
            PairHead(a.vector_size + a.detail_size, a.size, a.context_size, a.hidden, a.dropout)
            if a.pair_aware
            else LinearHead(a.vector_size + a.size + a.context_size)
        )
        self.register_buffer("calibration", UNCALIBRATED.repeat(2, 1))

    def forward(self, batch: PairBatch) -> Scores:
        a, concepts, zeros = self.architecture, len(batch.degrees), batch.vectors.new_zeros
        knowledge = (
            self.knowledge(batch)
            if self.knowledge
            else Knowledge(zeros(concepts, a.size), zeros(concepts, a.vector_size))
        )
        context = self.context(batch) if self.context else zeros(*batch.ends.shape, a.context_size)
        scores = Scores(*self.head(batch, knowledge, context))
        return calibrated(scores, self.calibration[batch.has_text.long()])
