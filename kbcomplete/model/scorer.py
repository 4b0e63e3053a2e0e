"""Assembles the network that scores facts from its encoders and its head."""

from torch import Tensor, nn

from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import PairBatch
from kbcomplete.model.calibration import UNCALIBRATED, calibrated
from kbcomplete.model.context import ContextEncoder
from kbcomplete.model.head import PairHead
from kbcomplete.model.knowledge import KnowledgeEncoder
from kbcomplete.model.linear_head import LinearHead
from kbcomplete.model.loss import Scores
from kbcomplete.model.paper import PaperLayers, PaperNetwork
from kbcomplete.relations import RelationSet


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
        linear_size = a.vector_size + a.knowledge_size + a.context_size
        self.head = PairHead(a, relations) if a.pair_aware else LinearHead(linear_size, relations)

    def forward(self, batch: PairBatch) -> Scores:
        logits = self.head.as_scores if isinstance(self.head, PaperNetwork) else self._logits
        return calibrated(Scores(*logits(batch)), self.calibration[batch.has_text.long()])

    def _logits(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        knowledge = self.knowledge(batch) if self.knowledge else None
        context = (
            self.context(batch)
            if self.context
            else batch.vectors.new_zeros(*batch.ends.shape, self.architecture.context_size)
        )
        logits: tuple[Tensor, Tensor] = self.head(batch, knowledge, context)
        return logits
