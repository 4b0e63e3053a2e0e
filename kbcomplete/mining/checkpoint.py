"""All that training needs to go on after an interruption."""

from dataclasses import dataclass, field
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.mining.tensor_files import read_tensors, section, write_tensors
from kbcomplete.model.scorer import FactScorer
from kbcomplete.progress import log

_NETWORKS = ("model", "averaged", "best")


@dataclass
class TrainingState:
    model: FactScorer
    optimisers: list[torch.optim.Optimizer]
    #: A moving average of the weights. It is what gets validated and kept.
    averaged: FactScorer
    best: FactScorer
    #: The validation loss after each epoch.
    losses: list[float] = field(default_factory=list)

    def save(self, path: Path) -> None:
        parts = {name: getattr(self, name).state_dict() for name in _NETWORKS}
        optimised = []
        for place, optimiser in enumerate(self.optimisers):
            moments = optimiser.state_dict()["state"]
            parts |= {f"optimiser {place}/{number}": moments[number] for number in moments}
            optimised.append(list(moments))
        tensors = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
        write_tensors(path, tensors, {"losses": self.losses, "optimised": optimised})

    def restore(self, path: Path) -> bool:
        if not path.exists():
            return False
        try:
            tensors, about = read_tensors(path)
        except ModelError as error:
            log.warning("%s Training starts over.", error)
            return False
        for name in _NETWORKS:
            getattr(self, name).load_state_dict(section(tensors, name))
        for place, optimiser in enumerate(self.optimisers):
            numbers = about["optimised"][place]
            moments = {one: section(tensors, f"optimiser {place}/{one}") for one in numbers}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.losses = about["losses"]
        return True
