"""Running systems on a data set, each once."""

from dataclasses import asdict, replace

from kbcomplete.arrays import Array, scramble
from kbcomplete.evaluation.paper import networks, translations
from kbcomplete.evaluation.paper.dataset import TRAIN, Dataset
from kbcomplete.evaluation.paper.inputs import Inputs
from kbcomplete.evaluation.paper.lookup import lookup_labels
from kbcomplete.evaluation.paper.systems import NEGATIVE_SHARES, NEIGHBOURS, NETWORKS, TRANSLATIONS
from kbcomplete.evaluation.remembered import remembered
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.model.device import choose_device
from kbcomplete.model.paper import PaperLayers
from kbcomplete.progress import log
from kbcomplete.text.corpus import Corpus
from kbcomplete.text.vectors import phrase_vectors

_QUICK_INSTANCES, _QUICK_EPOCHS = 3000, 2


class Experiments:
    def __init__(
        self, graph: Graph, corpus: Corpus, like: str, quick: bool, vectors: str | None, device: str
    ) -> None:
        self._graph, self._corpus, self._device = graph, corpus, choose_device(device)
        self._like, self._quick, self._vectors = like, quick, vectors
        state = require_loaded(graph)
        most = _QUICK_INSTANCES if quick else None
        self.data = Dataset.build(graph, corpus, NEGATIVE_SHARES[like], most)
        self._identity = [self.data.digest, corpus.digest, state.loads, state.facts, state.revision]
        self._inputs: Inputs | None = None

    def labels(self, system: str, split: str, seed: int) -> dict[str, Array]:
        """What the system says of dev and test."""
        parts = self.data.parts(split)
        if system == "lookup":
            return lookup_labels(self.data, parts)
        identity = [*self._identity, split, seed]
        notice = f"Training {system} on the {split} split, with seed {seed}."
        if system in TRANSLATIONS:
            name, epochs = TRANSLATIONS[system], self._epochs(translations.EPOCHS)

            def translate() -> dict[str, Array]:
                log.info(notice)
                arguments = (name, self.data, parts, epochs, seed, self._device)
                return translations.translation_labels(*arguments)

            return remembered(self._graph.home, [*identity, name, epochs], translate)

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

        def train() -> dict[str, Array]:
            log.info(notice)
            inputs = self._inputs_for(settings)
            if is_thinned and len(fewer := inputs.thinned(parts[TRAIN])):
                parts[TRAIN] = fewer
            return networks.network_labels(inputs, parts, layers, schedule, seed, self._device)

        vectors = self._vectors and phrase_vectors(self._vectors).identity
        identity += [layers, asdict(settings) | {"vectors": vectors}, schedule, len(parts[TRAIN])]
        return remembered(self._graph.home, identity, train)

    def _epochs(self, usual: int) -> int:
        return _QUICK_EPOCHS if self._quick else usual

    def _inputs_for(self, settings: ModelSettings) -> Inputs:
        if not self._inputs or self._inputs.settings != settings:
            self._inputs = None  # frees its features first
            self._inputs = Inputs(self._graph, self._corpus, self.data, settings, self._device)
        return self._inputs
