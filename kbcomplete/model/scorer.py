"""Assembles the network that scores facts from its encoders and its head."""

import torch
from torch import Tensor, nn

from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import PairBatch
from kbcomplete.model.calibration import UNCALIBRATED, calibrated
from kbcomplete.model.context import ContextEncoder
from kbcomplete.model.head import PairHead, voted_logits
from kbcomplete.model.knowledge import KnowledgeEncoder
from kbcomplete.model.linear_head import LinearHead
from kbcomplete.model.loss import Scores, scaled_logit
from kbcomplete.model.paper import PaperLayers, PaperNetwork
from kbcomplete.relations import RelationSet

#: Weights grow with the square of the relations, so only this many get their own.
MOST_LEARNED = 128


class FactScorer(nn.Module):
    """Turns a `PairBatch` into calibrated `Scores`.

    It runs the context and knowledge encoders and then the head, or else the paper's network. The
    first `learned` relations have weights of their own. The others are scored by shared ones.
    """

    #: [2, 4]: the parameters of `calibrated` for pairs without text, then for pairs with text.
    calibration: Tensor
    folded: Tensor
    #: A factor on every chance. It is well below 1 for a graph that is too small to vouch for more.
    trust = 1.0

    def __init__(
        self, architecture: Architecture, relations: RelationSet, learned: int = MOST_LEARNED
    ) -> None:
        super().__init__()
        self.architecture = a = architecture
        self.relations = relations
        self.register_buffer("folded", torch.from_numpy(relations.folded_types), persistent=False)
        self.learned = relations = RelationSet(relations[:learned])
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
        if (count := len(self.learned)) == len(self.relations):
            linked, relations = logits(batch)
        else:
            linked, relations = logits(self.narrowed(batch))
            relations = torch.cat([relations, self._shared_logits(batch)[:, :, count:]], dim=2)
        scores = calibrated(Scores(linked, relations), self.calibration[batch.has_text.long()])
        if self.trust == 1:
            return scores
        return scores._replace(linked=scaled_logit(scores.linked, linked.new_full((), self.trust)))

    def narrowed(self, batch: PairBatch) -> PairBatch:
        """Return a batch in which the relations that are not learned pass for RelatedTo."""
        return batch.narrowed(self.learned.edge_types, 2 * self.learned.numbers["RelatedTo"])

    def _shared_logits(self, batch: PairBatch) -> Tensor:
        """Return [2, pairs, relations] from the weights that all relations share, if any do."""
        if isinstance(self.head, PairHead):
            return voted_logits(self.head.votes(batch), self.folded)
        return batch.vectors.new_full((*batch.ends.shape, len(self.relations)), -20.0)

    def _logits(self, batch: PairBatch) -> tuple[Tensor, Tensor]:
        knowledge = self.knowledge(batch) if self.knowledge else None
        context = (
            self.context(batch)
            if self.context
            else batch.vectors.new_zeros(*batch.ends.shape, self.architecture.context_size)
        )
        logits: tuple[Tensor, Tensor] = self.head(batch, knowledge, context)
        return logits
