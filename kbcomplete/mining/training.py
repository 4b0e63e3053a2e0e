"""The training loop."""

import copy
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from kbcomplete.arrays import Array, scramble
from kbcomplete.errors import ModelError
from kbcomplete.mining.batching import Batcher
from kbcomplete.mining.checkpoint import TrainingState
from kbcomplete.mining.examples import ROUNDS, Examples, Round
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.mining.windows import Windows
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.batch import Labelled, Targets
from kbcomplete.model.calibration import fit_calibration
from kbcomplete.model.device import prefetched, seeded
from kbcomplete.model.loss import Scores, loss
from kbcomplete.model.scorer import Architecture, FactScorer
from kbcomplete.model.steps import LEARNING_RATE, new_optimisers, score, training_step
from kbcomplete.progress import log, progress_bar
from kbcomplete.text.linking import LONGEST_PHRASE

#: The budget in pairs grows with the corpus. More training on the graph's pairs alone lowers the
#: loss on those, but ranks a corpus's pairs no better.
_LEAST_PAIRS, _MOST_PAIRS, _CORPUS_PASSES = 800_000, 1_450_000, 8
_MOST_EPOCHS = 20
_PATIENCE = 2
_RATE_FALL = 1 / 3
#: A pair always has the same sentences, by which it could be memorised. Most rounds withhold them.
_UNREAD_SHARE = 0.65
#: An epoch that lowers the validation loss by less than this share is no progress.
_LEAST_GAIN = 0.002


def architecture_for(settings: ModelSettings, table: VectorTable) -> Architecture:
    without = set(settings.without)
    return Architecture(
        table.size,
        table.detail_size,
        LONGEST_PHRASE,
        hops=0 if without & {"graph", "gcn"} else settings.hops,
        reads_context=not without & {"text", "context"},
        pair_aware="pair-head" not in without,
        paper=settings.is_paper,
    )


class Trainer:
    def __init__(self, bench: Workbench, examples: Examples, *, thorough: bool) -> None:
        self._examples, self._settings, self._device = examples, bench.settings, bench.device
        self._architecture = architecture_for(bench.settings, bench.table)
        self._windows = Windows(bench.corpus, examples.pairs, bench.table)
        self._batcher = Batcher(examples.pairs, examples.around, self._windows)
        self._batch_size = int(np.clip(examples.pairs_an_epoch // 200, 128, 1024))
        budget = min(_MOST_PAIRS, _LEAST_PAIRS + _CORPUS_PASSES * examples.corpus_pairs_an_epoch)
        budget = _MOST_PAIRS if thorough else budget
        self._epochs = int(np.clip(round(budget / examples.pairs_an_epoch), 1, _MOST_EPOCHS))
        self.validation = list(self._batches(examples.validation(), np.random.default_rng(0), 0.0))

    def run(self, checkpoint: Path) -> TrainingState:
        """Train until validation stops improving, from the checkpoint if there is one."""
        with seeded(self._settings.seed, self._device):
            start = FactScorer(self._architecture)
            # Moved after copying: the move lays an LSTM's weights out as cuDNN wants them.
            model, averaged, best = (copy.deepcopy(start).to(self._device) for _ in range(3))
            state = TrainingState(model, new_optimisers(model, self._batch_size), averaged, best)
            if state.restore(checkpoint):
                log.info("Resuming training after epoch %d.", len(state.losses))
            while len(state.losses) < self._epochs and not has_stalled(state.losses):
                self._epoch(state)
                latest = self._loss(state.averaged)
                if not math.isfinite(latest):
                    raise ModelError("Training diverged. Try another --seed, or --device cpu.")
                if latest < min(state.losses, default=math.inf):
                    state.best.load_state_dict(state.averaged.state_dict())
                state.losses.append(latest)
                state.save(checkpoint)
                log.info(
                    "Epoch %d of at most %d: validation loss %.4f.",
                    *(len(state.losses), self._epochs, latest),
                )
        return state

    def calibrate(self, model: FactScorer) -> float:
        """Fit pairs with and without text apart. Returns the share of facts that is listed."""
        scores, targets = self._validated(model)
        has_text = torch.cat([batch.has_text for batch, _ in self.validation])
        share = 1.0
        for row, chosen in enumerate([~has_text, has_text]):
            if chosen.any():
                model.calibration[row], share = fit_calibration(
                    Scores(scores.linked[chosen], scores.relations[:, chosen]),
                    Targets(targets.facts[:, chosen], targets.sampling_shift[chosen]),
                )
        return share

    def _epoch(self, state: TrainingState) -> None:
        # All randomness follows from the epoch's number, so a resumed run repeats a straight one.
        number = len(state.losses)
        random = np.random.default_rng([self._settings.seed, 2, number])
        torch.manual_seed(int(random.integers(2**62)))
        steps = max(ROUNDS, self._examples.pairs_an_epoch / self._batch_size)
        weights, averages = list(state.model.parameters()), list(state.averaged.parameters())
        with progress_bar(f"Epoch {number + 1}", self._examples.pairs_an_epoch, " pairs") as bar:
            step = number * steps
            parts = self._examples.epoch(number)
            coming = (one for part in parts for one in self._batches(part, random, _UNREAD_SHARE))
            for labelled in prefetched(coming, self._device):
                step += 1
                # Warm up, then stay high: at a low rate the model memorises its examples.
                scale = min(step / 30, 1 - _RATE_FALL * min(1, step / steps / self._epochs))
                for optimiser in state.optimisers:
                    optimiser.param_groups[0]["lr"] = LEARNING_RATE * scale
                training_step(state.model, state.optimisers, labelled, self._device)
                with torch.no_grad():
                    share = max(2 / steps, 4 / (step + 3))
                    torch._foreach_lerp_(averages, weights, share)  # type: ignore[arg-type]
                bar.update(len(labelled[1].sampling_shift))

    def _batches(
        self, part: Round, random: np.random.Generator, unread_share: float
    ) -> Iterator[Labelled]:
        if not len(part.rows):
            return
        pairs = self._examples.pairs[part.rows]
        view = self._examples.around.view(part.masked, int(random.integers(2**62)))
        unread = scramble(pairs.windows(), int(random.integers(2**62))) < unread_share
        order = self._windows.reading_order(pairs)
        for rows in _mixed_batches(order, pairs.has_text, self._batch_size, random):
            facts = torch.from_numpy(self._examples.labels(pairs.keys[rows]))
            targets = Targets(facts, torch.from_numpy(part.shifts[rows]))
            yield self._batcher.batch(part.rows[rows], view, unread[rows]), targets

    def _loss(self, model: FactScorer) -> float:
        scores, targets = self._validated(model)
        return float(loss(scores, targets)) / len(scores.linked)

    def _validated(self, model: FactScorer) -> tuple[Scores, Targets]:
        """Of all held-out pairs, on the CPU."""
        scores = [score(model.eval(), batch, self._device) for batch, _ in self.validation]
        return Scores(
            torch.cat([part.linked for part in scores]).cpu(),
            torch.cat([part.relations for part in scores], dim=1).cpu(),
        ), Targets(
            torch.cat([targets.facts for _, targets in self.validation], dim=1),
            torch.cat([targets.sampling_shift for _, targets in self.validation]),
        )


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
