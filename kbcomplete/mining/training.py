"""The training loop."""

import copy
import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch

from kbcomplete.arrays import Array
from kbcomplete.errors import ModelError
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.batching import Batcher, sampler_for
from kbcomplete.mining.checkpoint import TrainingState
from kbcomplete.mining.examples import ROUNDS, Examples, Round
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.mining.windows import Windows
from kbcomplete.model.batch import Labelled, Targets
from kbcomplete.model.scorer import Architecture, FactScorer
from kbcomplete.model.steps import LEARNING_RATE, new_optimiser, score, training_step
from kbcomplete.progress import log, progress_bar
from kbcomplete.text.corpus import Corpus
from kbcomplete.text.linking import LONGEST_PHRASE
from kbcomplete.text.vectors import VECTOR_SIZE

#: The budget in pairs grows with the corpus. More training on the graph's pairs alone lowers the
#: loss on those, but ranks a corpus's pairs no better.
_LEAST_PAIRS, _MOST_PAIRS, _CORPUS_PASSES = 900_000, 2_500_000, 5
_MOST_EPOCHS = 20
_PATIENCE = 2
#: An epoch that lowers the validation loss by less than this share is no progress.
_LEAST_GAIN = 0.002


class Trainer:
    def __init__(
        self,
        graph: Graph,
        corpus: Corpus,
        examples: Examples,
        settings: ModelSettings,
        table: VectorTable,
        device: torch.device,
    ) -> None:
        self._graph, self._examples, self._settings = graph, examples, settings
        self._table, self._device = table, device
        self._windows = Windows(corpus, examples.corpus_pairs, table)
        self._batch_size = int(np.clip(examples.pairs_an_epoch // 200, 128, 1024))
        budget = min(_MOST_PAIRS, _LEAST_PAIRS + _CORPUS_PASSES * examples.corpus_pairs_an_epoch)
        self._epochs = int(np.clip(round(budget / examples.pairs_an_epoch), 1, _MOST_EPOCHS))
        self.validation = list(self._batches(examples.validation(), np.random.default_rng(0)))

    def run(self, checkpoint: Path) -> TrainingState:
        """Train until validation stops improving, from the checkpoint if there is one."""
        gpus = [self._device] if self._device.type == "cuda" else []
        with torch.random.fork_rng(gpus):
            torch.manual_seed(self._settings.seed)
            architecture = Architecture(VECTOR_SIZE, LONGEST_PHRASE, self._settings.hops)
            start = FactScorer(architecture)
            # Moved after copying: the move lays an LSTM's weights out as cuDNN wants them.
            model, averaged, best = (copy.deepcopy(start).to(self._device) for _ in range(3))
            state = TrainingState(model, new_optimiser(model), averaged, best)
            if state.restore(checkpoint):
                log.info("Resuming training after epoch %d.", len(state.losses))
            while len(state.losses) < self._epochs and not has_stalled(state.losses):
                self._epoch(state)
                loss = self._loss(state.averaged, self.validation)
                if not math.isfinite(loss):
                    raise ModelError("Training diverged. Try another --seed, or --device cpu.")
                if loss < min(state.losses, default=math.inf):
                    state.best.load_state_dict(state.averaged.state_dict())
                state.losses.append(loss)
                state.save(checkpoint)
                log.info(
                    "Epoch %d of at most %d: validation loss %.4f.",
                    *(len(state.losses), self._epochs, loss),
                )
        return state

    def _epoch(self, state: TrainingState) -> None:
        # All randomness follows from the epoch's number, so a resumed run repeats a straight one.
        number = len(state.losses)
        random = np.random.default_rng([self._settings.seed, 2, number])
        torch.manual_seed(int(random.integers(2**62)))
        steps = max(ROUNDS, self._examples.pairs_an_epoch / self._batch_size)
        weights, averages = list(state.model.parameters()), list(state.averaged.parameters())
        with progress_bar(f"Epoch {number + 1}", self._examples.pairs_an_epoch, " pairs") as bar:
            step = number * steps
            for part in self._examples.epoch(number):
                for labelled in self._batches(part, random):
                    step += 1
                    # Warm up, then fall along a quarter cosine that ends just short of zero.
                    scale = min(step / 30, math.cos(1.5 * min(1, step / steps / self._epochs)))
                    state.optimiser.param_groups[0]["lr"] = LEARNING_RATE * scale
                    training_step(state.model, state.optimiser, labelled, self._device)
                    with torch.no_grad():
                        share = max(2 / steps, 4 / (step + 3))
                        torch._foreach_lerp_(averages, weights, share)  # type: ignore[arg-type]
                    bar.update(len(labelled[1].sampling_shift))

    def _batches(self, part: Round, random: np.random.Generator) -> Iterator[Labelled]:
        if not len(part.pairs):
            return
        sampler = sampler_for(self._graph, self._settings, part.masked)
        batcher = Batcher(part.pairs, sampler, self._table, self._windows)
        order = self._windows.reading_order(part.pairs)
        for rows in _mixed_batches(order, part.pairs.has_text, self._batch_size, random):
            facts = torch.from_numpy(self._examples.known.of(part.pairs.keys[rows])).float()
            yield batcher.batch(rows), Targets(facts, torch.from_numpy(part.shifts[rows]))

    def _loss(self, model: FactScorer, batches: Iterable[Labelled]) -> float:
        model.eval()
        total, pairs = torch.zeros((), device=self._device), 0
        for batch, targets in batches:
            scores = score(model, batch, self._device)
            total += model.loss(scores, targets.to(self._device))
            pairs += len(scores.linked)
        return float(total) / pairs


def has_stalled(losses: list[float]) -> bool:
    earlier, recent = losses[:-_PATIENCE], losses[-_PATIENCE:]
    return bool(earlier) and min(recent) > min(earlier) * (1 - _LEAST_GAIN)


def _mixed_batches(
    order: Array, has_text: Array, size: int, random: np.random.Generator
) -> Iterator[Array]:
    """Each batch has its share of the corpus's pairs and of the graph's."""
    count = math.ceil(len(order) / size)
    from_corpus = np.array_split(order[has_text[order]], count)
    from_graph = np.array_split(random.permutation(np.flatnonzero(~has_text)), count)
    for place in random.permutation(count):
        yield np.concatenate([from_corpus[place], from_graph[place]])
