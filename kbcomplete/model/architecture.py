"""Describes the layers and sizes of the graph model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """Describes the layers and sizes of a `FactScorer`. It is stored in the model's card.

    The defaults are those of the cards that release 0.1.0 wrote.
    """

    vector_size: int
    detail_size: int
    longest_phrase: int
    #: The number of GCN layers that encode a concept whatever its partner is. It may be 0.
    hops: int
    reads_context: bool = True
    pair_aware: bool = True
    size: int = 192
    context_size: int = 64
    hidden: int = 512
    dropout: float = 0.5
    #: Whether to build the paper's network instead of the default encoders and head.
    paper: bool = False
    #: How many of an end's neighbours send it a learned message, besides those on a path.
    messages: int = 0

    @property
    def knowledge_size(self) -> int:
        """The size of what those GCN layers give for a concept."""
        return self.size if self.hops else 0
