"""Trains the graph model: it builds the batches, sets the schedule and fits the calibration."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from kbcomplete.features.batching import Batcher
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import Labelled, Targets
from kbcomplete.model.calibration import fit_calibration, trusted_share
from kbcomplete.model.device import prefetched, seeded
from kbcomplete.model.loss import Scores, loss
from kbcomplete.model.scorer import FactScorer
from kbcomplete.model.steps import LEARNING_RATE, compute_gradients, new_optimisers, score
from kbcomplete.reading.linking import LONGEST_PHRASE
from kbcomplete.settings import MOST_MESSAGES
from kbcomplete.training.graph_model.examples import ROUNDS, Examples, Round
from kbcomplete.training.loop import Task, train
from kbcomplete.util.arrays import Indices, Mask, scramble

#: Training shows a budget of pairs, which grows with the corpus.
_LEAST_PAIRS, _MOST_PAIRS, _CORPUS_PASSES = 800_000, 1_100_000, 8
_MOST_EPOCHS = 20
_PATIENCE = 2
#: The learning rate falls linearly by this share over the whole training.
_RATE_FALL = 1 / 3
#: A pair always has the same sentences, by which it could be memorised. So each round withholds
#: this share of the windows.
_WITHHELD_SHARE = 0.65
#: An epoch that lowers the validation loss by less than this share is no progress.
_LEAST_GAIN = 0.002


def architecture_for(inputs: ModelInputs, *, has_messages: bool = True) -> Architecture:
    """Return the shape of the network that the settings and the encoders call for."""
    settings = inputs.settings
    sizes = (inputs.embedder.size, inputs.embedder.detail_size, LONGEST_PHRASE)
    if settings.is_paper:
        return Architecture(*sizes, hops=settings.hops, paper=True)
    has_gcn = not {"graph", "gcn"} & set(settings.without)
    return Architecture(
        *sizes,
        # The pair-conditioned layer reads the first hop. Other layers are needed only to go on.
        hops=settings.hops if has_gcn and settings.hops > 1 else 0,
        reads_context=False,
        pair_aware="pair-head" not in settings.without,
        size=128,
        context_size=0,
        hidden=256,
        messages=min(settings.neighbours, MOST_MESSAGES) if has_gcn and has_messages else 0,
    )


class Trainer:
    """Trains and calibrates a `FactScorer`.

    With `thorough`, it takes the largest budget, and learns messages even without a corpus.
    """

    def __init__(self, inputs: ModelInputs, examples: Examples, *, thorough: bool) -> None:
        self._examples, self._settings, self._device = examples, inputs.settings, inputs.device
        # Messages that are learned from the graph's pairs alone rank a corpus's pairs worse.
        self._architecture = architecture_for(inputs, has_messages=examples.uses_text or thorough)
        self._relations = inputs.relations
        self._batcher = Batcher(examples.pairs, examples.subgraph, self._architecture)
        self._batch_size = int(np.clip(examples.pairs_per_epoch // 200, 128, 1024))
        budget = min(_MOST_PAIRS, _LEAST_PAIRS + _CORPUS_PASSES * examples.corpus_pairs_per_epoch)
        budget = _MOST_PAIRS if thorough else budget
        self._epochs = int(np.clip(round(budget / examples.pairs_per_epoch), 1, _MOST_EPOCHS))
        self.validation = list(self._batches(examples.validation(), np.random.default_rng(0), 0.0))

    def run(self, checkpoints: Path) -> tuple[FactScorer, list[float]]:
        """Train a new network, and return it with the validation loss of each epoch."""
        steps = max(ROUNDS, self._examples.pairs_per_epoch / self._batch_size)

        def learning_rate(step: float) -> float:
            # The rate warms up and then stays high, as a low rate lets the model memorise examples.
            progress = min(1, (step + 1) / steps / self._epochs)
            return LEARNING_RATE * min((step + 1) / 30, 1 - _RATE_FALL * progress)

        with seeded(self._settings.seed, self._device):
            network = FactScorer(self._architecture, self._relations).to(self._device)
            task = Task(
                network,
                new_optimisers(network, self._batch_size),
                most_epochs=self._epochs,
                batches=self._epoch,
                steps_per_epoch=steps,
                compute_gradients=lambda batch: compute_gradients(network, batch, self._device),
                learning_rate=learning_rate,
                validation_loss=self._loss,
                describe="validation loss {:.4f}".format,
                patience=_PATIENCE,
                least_gain=_LEAST_GAIN,
                averaging=lambda step: max(2 / steps, 4 / (step + 4)),
            )
            return network, train(task, checkpoints)

    @property
    def trust(self) -> float:
        """The highest chance that the linked pairs which were held out can vouch for."""
        linked = (targets.facts.amax(dim=(0, 2)) > 0 for _, targets in self.validation)
        return trusted_share(sum(int(one.sum()) for one in linked))

    def calibrate(self, model: FactScorer) -> float:
        """Set the model's calibration from the held-out pairs, with and without text separately.

        Returns the fitted share of facts that the graph lists, from the pairs with text if any.
        """
        scores, targets = self._score_validation(model)
        has_text = torch.cat([batch.has_text for batch, _ in self.validation])
        share = 1.0
        for row, chosen in enumerate([~has_text, has_text]):
            if chosen.any():
                model.calibration[row], share = fit_calibration(
                    Scores(scores.linked[chosen], scores.relations[:, chosen]),
                    Targets(targets.facts[:, chosen], targets.sampling_shift[chosen]),
                    self._relations,
                )
        return share

    def _epoch(self, number: int) -> Iterator[Labelled]:
        """Return an epoch's batches. They follow from the seed and the epoch's number alone."""
        random = np.random.default_rng([self._settings.seed, 2, number])
        torch.manual_seed(int(random.integers(2**62)))
        rounds = self._examples.epoch(number)
        batches = (one for part in rounds for one in self._batches(part, random, _WITHHELD_SHARE))
        return prefetched(batches, self._device)

    def _batches(
        self, part: Round, random: np.random.Generator, withheld_share: float
    ) -> Iterator[Labelled]:
        """Yield a round's batches, with about `withheld_share` of its windows left out."""
        if not len(part.rows):
            return
        pairs = self._examples.pairs[part.rows]
        view = self._examples.subgraph.view(part.masked, int(random.integers(2**62)))
        withheld = scramble(pairs.windows(), int(random.integers(2**62))) < withheld_share
        shuffled = random.permutation(len(pairs))
        order = shuffled[self._batcher.reading_order(part.rows[shuffled])]
        for rows in _mixed_batches(order, pairs.has_text, self._batch_size, random):
            facts = torch.from_numpy(self._examples.labels(pairs.keys[rows]))
            targets = Targets(facts, torch.from_numpy(part.shifts[rows]))
            yield self._batcher.batch(part.rows[rows], view, withheld[rows]), targets

    def _loss(self, model: FactScorer) -> float:
        """Return the mean loss of the held-out pairs."""
        scores, targets = self._score_validation(model)
        return float(loss(scores, targets, self._relations)) / len(scores.linked)

    def _score_validation(self, model: FactScorer) -> tuple[Scores, Targets]:
        """Return the scores and targets of all held-out pairs, on the CPU."""
        scores = [score(model.eval(), batch, self._device) for batch, _ in self.validation]
        return Scores(
            torch.cat([part.linked for part in scores]).cpu(),
            torch.cat([part.relations for part in scores], dim=1).cpu(),
        ), Targets(
            torch.cat([targets.facts for _, targets in self.validation], dim=1),
            torch.cat([targets.sampling_shift for _, targets in self.validation]),
        )


def _mixed_batches(
    order: Indices, has_text: Mask, size: int, random: np.random.Generator
) -> Iterator[Indices]:
    """Yield the rows of batches that each have their share of the corpus's and the graph's pairs.

    The corpus's pairs are cut into runs of `order`. The graph's pairs and the batches are shuffled.
    """
    count = math.ceil(len(order) / size)
    from_corpus = np.array_split(order[has_text[order]], count)
    from_graph = np.array_split(random.permutation(np.flatnonzero(~has_text)), count)
    for index in random.permutation(count):
        yield np.concatenate([from_corpus[index], from_graph[index]])
