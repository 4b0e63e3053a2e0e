"""Train and score systems on the paper's data set, caching each result to compute it once."""

from dataclasses import asdict, replace
from pathlib import Path

from kbcomplete.corpus.documents import Corpus
from kbcomplete.embeddings.phrase_vectors import phrase_vectors
from kbcomplete.features.inputs import graph_inputs
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded
from kbcomplete.model.device import use_device
from kbcomplete.model.paper import PaperLayers
from kbcomplete.reproduce.mining_paper import networks, translations
from kbcomplete.reproduce.mining_paper.dataset import TRAIN, Dataset
from kbcomplete.reproduce.mining_paper.inputs import Inputs
from kbcomplete.reproduce.mining_paper.lookup import lookup_labels
from kbcomplete.reproduce.mining_paper.systems import (
    NEGATIVE_SHARES,
    NEIGHBOURS,
    NETWORKS,
    TRANSLATIONS,
)
from kbcomplete.reproduce.result_cache import cached_result
from kbcomplete.settings import ModelSettings
from kbcomplete.util.arrays import Indices, scramble
from kbcomplete.util.progress import log

_QUICK_INSTANCES, _QUICK_EPOCHS = 3000, 2


class Experiments:
    """A data set built from a corpus and a graph, and the systems that run on it."""

    def __init__(
        self, graph: Graph, corpus: Corpus, like: str, quick: bool, vectors: str | None, device: str
    ) -> None:
        self._graph, self._corpus, self._device = graph, corpus, use_device(device)
        self._like, self._quick, self._vectors = like, quick, vectors
        state = require_loaded(graph)
        most = _QUICK_INSTANCES if quick else None
        self.data = Dataset.build(graph, corpus, NEGATIVE_SHARES[like], most)
        self._identity = [self.data.digest, corpus.digest, state.loads, state.facts, state.revision]
        self._inputs: Inputs | None = None

    def labels(self, system: str, split: str, seed: int) -> dict[str, Indices]:
        """Return the labels that a system predicts for the dev and the test instances."""
        parts = self.data.parts(split)
        if system == "lookup":
            return lookup_labels(self.data, parts)
        identity = [*self._identity, split, seed]
        notice = f"Training {system} on the {split} split, with seed {seed}."
        if system in TRANSLATIONS:
            name, epochs = TRANSLATIONS[system], self._epochs(translations.EPOCHS)

            def translate(_: Path) -> dict[str, Indices]:
                log.info(notice)
                arguments = (name, self.data, parts, epochs, seed, self._device)
                return translations.translation_labels(*arguments)

            return cached_result(self._graph.home, [*identity, name, epochs], translate)

        network, layers = NETWORKS[system], None
        settings = ModelSettings(vectors=self._vectors)
        if network.layers is not None:
            layers = PaperLayers(**network.layers)  # type: ignore[arg-type]
            neighbours = network.neighbours or NEIGHBOURS[self._like]
            settings = replace(settings, network="paper", neighbours=neighbours)
        is_thinned = split in network.thinned_on
        schedule = networks.THINNED_SCHEDULE if is_thinned else networks.SCHEDULE
        schedule = schedule._replace(epochs=self._epochs(schedule.epochs))
        parts[TRAIN] = parts[TRAIN][scramble(parts[TRAIN], 1) < network.training_share]

        def train(checkpoints: Path) -> dict[str, Indices]:
            log.info(notice)
            inputs = self._inputs_for(settings)
            if is_thinned and len(fewer := inputs.thinned(parts[TRAIN])):
                parts[TRAIN] = fewer
            return networks.network_labels(inputs, parts, layers, schedule, seed, checkpoints)

        vectors = self._vectors and phrase_vectors(self._vectors).identity
        identity += [layers, asdict(settings) | {"vectors": vectors}, schedule, len(parts[TRAIN])]
        return cached_result(self._graph.home, identity, train)

    def _epochs(self, usual: int) -> int:
        return _QUICK_EPOCHS if self._quick else usual

    def _inputs_for(self, settings: ModelSettings) -> Inputs:
        """Return the inputs for `settings`, reusing the last ones if the settings are the same."""
        if not self._inputs or self._inputs.settings != settings:
            self._inputs = None  # This frees the old features before the new ones are built.
            self._inputs = Inputs(
                graph_inputs(self._graph, settings, str(self._device)), self._corpus, self.data
            )
        return self._inputs
