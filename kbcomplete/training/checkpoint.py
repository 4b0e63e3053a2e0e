"""Saves and restores the state of a training run, so that it can resume after an interruption."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from kbcomplete.errors import ModelError
from kbcomplete.training.tensor_files import read_tensors, section, write_tensors
from kbcomplete.util.progress import log

Tensors = dict[str, Tensor]


def learned_tensors(network: nn.Module) -> Tensors:
    """Return the network's state without its frozen weights, which a checkpoint need not hold."""
    frozen = {name for name, weight in network.named_parameters() if not weight.requires_grad}
    return {name: tensor for name, tensor in network.state_dict().items() if name not in frozen}


class TrainingState:
    """Holds the weights, the optimisers' moments, the random generators and the progress so far.

    `validated` is the network that is validated: a moving average of the weights, or else `network`
    itself.
    """

    def __init__(
        self,
        network: nn.Module,
        validated: nn.Module,
        optimisers: Sequence[torch.optim.Optimizer],
        device: torch.device,
    ) -> None:
        self.validated, self._optimisers, self._device = validated, optimisers, device
        self._networks = {"network": network} | (
            {} if validated is network else {"average": validated}
        )
        #: The `learned_tensors` of the epoch with the lowest validation loss.
        self.best: Tensors = {}
        #: The validation loss after each finished epoch, and the steps done in the current one.
        self.losses: list[float] = []
        self.steps_done = 0
        self._epoch_start = self._generators()

    def finish_epoch(self, loss: float) -> None:
        self.losses.append(loss)
        self.steps_done, self._epoch_start = 0, self._generators()

    @contextmanager
    def random_numbers_of_epoch_start(self) -> Iterator[None]:
        """Run the block with the random generators as they were when this epoch began.

        A resumed epoch thus draws the same batches. If steps of it are done already, the generators
        go back to their later state afterwards.
        """
        now = self._generators()
        self._set_generators(self._epoch_start)
        yield
        if self.steps_done:
            self._set_generators(now)

    def save(self, path: Path) -> None:
        parts = {name: learned_tensors(network) for name, network in self._networks.items()}
        parts |= {"best": self.best, "random": self._generators(), "start": self._epoch_start}
        optimised = []
        for index, optimiser in enumerate(self._optimisers):
            moments = optimiser.state_dict()["state"]
            parts |= {f"optimiser {index}/{number}": moments[number] for number in moments}
            optimised.append(list(moments))
        tensors = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
        about = {"losses": self.losses, "steps_done": self.steps_done, "optimised": optimised}
        write_tensors(path, tensors, about)

    def restore(self, path: Path) -> bool:
        """Load the state in the file, and say whether there was a usable one."""
        if not path.exists():
            return False
        try:
            tensors, about = read_tensors(path)
        except ModelError as error:
            log.warning("%s Training starts over.", error)
            return False
        for name, network in self._networks.items():
            network.load_state_dict(section(tensors, name), strict=False)
        for index, optimiser in enumerate(self._optimisers):
            numbers = about["optimised"][index]
            moments = {one: section(tensors, f"optimiser {index}/{one}") for one in numbers}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.best, self._epoch_start = section(tensors, "best"), section(tensors, "start")
        self.losses, self.steps_done = about["losses"], about["steps_done"]
        self._set_generators(section(tensors, "random"))
        return True

    def _generators(self) -> Tensors:
        states = {"cpu": torch.get_rng_state()}
        if (kind := self._device.type) != "cpu":
            states[kind] = torch.get_device_module(kind).get_rng_state(self._device)
        return states

    def _set_generators(self, states: Tensors) -> None:
        torch.set_rng_state(states["cpu"])
        if (kind := self._device.type) != "cpu" and kind in states:
            torch.get_device_module(kind).set_rng_state(states[kind], self._device)
