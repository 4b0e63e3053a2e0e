"""Packs texts into one sequence, in which a beginning that they share is computed only once.

Candidates about one concept begin alike, so this saves about half of a language model's work.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch

Tokens = Sequence[int]


@dataclass
class Pack:
    """A prefix tree of some texts, with a token at each node. Parents come before children."""

    tokens: list[int] = field(default_factory=list)
    #: For each node, the nodes from the root down to it. These are all that it may attend to.
    paths: list[list[int]] = field(default_factory=list)
    #: For each text in the pack: its index among all texts, and the node of its last token.
    texts: list[int] = field(default_factory=list)
    last_nodes: list[int] = field(default_factory=list)

    @property
    def positions(self) -> torch.Tensor:
        """Return [nodes]: each token's position in its own text."""
        return torch.tensor([len(path) - 1 for path in self.paths])

    @property
    def attention(self) -> torch.Tensor:
        """Return [nodes, nodes]: whether the row's node may attend to the column's."""
        mask = torch.zeros(len(self.tokens), len(self.tokens), dtype=torch.bool)
        rows = [node for node, path in enumerate(self.paths) for _ in path]
        mask[rows, [node for path in self.paths for node in path]] = True
        return mask


def packs(texts: Sequence[Tokens], size: int) -> Iterator[Pack]:
    """Yield packs that hold each of the non-empty texts once. A pack is full at `size` nodes."""
    pack, path = Pack(), list[int]()
    # In sorted order, a text shares the most with the one before it, whose nodes are in `path`.
    for index in sorted(range(len(texts)), key=lambda index: list(texts[index])):
        if len(pack.tokens) >= size:
            yield pack
            pack, path = Pack(), []
        for position, token in enumerate(texts[index]):
            if position >= len(path) or pack.tokens[path[position]] != token:
                path = [*path[:position], len(pack.tokens)]
                pack.tokens.append(token)
                pack.paths.append(path)
        pack.texts.append(index)
        pack.last_nodes.append(path[len(texts[index]) - 1])
    if pack.texts:
        yield pack
