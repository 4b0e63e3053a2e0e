"""Getting a model: a stored one that fits, or a newly trained one."""

from contextlib import AbstractContextManager

import torch

from kbcomplete.errors import ModelError
from kbcomplete.files import locked
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import GraphState, require_loaded
from kbcomplete.mining.examples import Examples, teaches_text
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.linked_corpus import LinkedCorpus
from kbcomplete.mining.model_store import (
    MODEL_FORMAT,
    ModelCard,
    StoredModel,
    fitting_models,
    model_folder,
    save_model,
)
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.training import Trainer
from kbcomplete.mining.vector_table import VectorTable
from kbcomplete.model.device import choose_device
from kbcomplete.model.scorer import FactScorer
from kbcomplete.progress import log
from kbcomplete.text.corpus import CorpusSource, as_corpus
from kbcomplete.text.vectors import ENCODER, ENCODER_REVISION

_BATCHES_RECORDED = 4


class Workbench:
    """A graph, a linked corpus and their vectors: what training and scoring share."""

    def __init__(
        self, graph: Graph, corpus: CorpusSource, settings: ModelSettings, device: str
    ) -> None:
        self.graph, self.settings = graph, settings
        self.device: torch.device = choose_device(device)
        checked = as_corpus(corpus)
        self.state: GraphState = require_loaded(graph)
        self.text = LinkedCorpus(graph, checked)
        self.table = VectorTable(graph, self.device)

    def model(self, known: KnownFacts) -> tuple[StoredModel, FactScorer, bool]:
        """A model for this corpus, its network, and whether it had to be trained."""
        if found := self._fitting(known):
            return *found, False
        with self._training_turn():
            if found := self._fitting(known):  # trained by the command that we waited for
                return *found, False
            stored = self.train()
        return stored, stored.network(self.device), True

    def _fitting(self, known: KnownFacts) -> tuple[StoredModel, FactScorer] | None:
        needs_text = teaches_text(self.text, known)
        for stored in fitting_models(
            self.graph.home, self.state, self.text.corpus, self.settings, needs_text=needs_text
        ):
            try:
                network = stored.network(self.device)
            except ModelError as error:
                log.warning("%s It is passed over.", error)
            else:
                log.info("Using the model %s.", stored.folder.name)
                return stored, network
        return None

    def _training_turn(self) -> AbstractContextManager[None]:
        folder = self.graph.home / "models"
        folder.mkdir(parents=True, exist_ok=True)
        return locked(folder / ".lock", "training a model")

    def train(self) -> StoredModel:
        corpus = self.text.corpus
        folder = model_folder(self.graph.home, self.state, corpus, self.settings)
        checkpoint = folder.with_suffix(".checkpoint")
        with self._training_turn():
            examples = Examples(self.graph, self.text, self.settings.seed)
            log.info(
                "Training a model on %s, from %s. Later runs reuse it.",
                self.device,
                "the graph and the corpus"
                if examples.uses_text
                else "the graph alone, as the corpus is small",
            )
            trainer = Trainer(self.graph, corpus, examples, self.settings, self.table, self.device)
            trained = trainer.run(checkpoint)
            card = ModelCard(
                format=MODEL_FORMAT,
                settings=self.settings,
                architecture=trained.best.architecture,
                encoder=f"{ENCODER}@{ENCODER_REVISION}",
                graph_loads=self.state.loads,
                graph_facts=self.state.facts,
                corpus_digest=corpus.digest,
                corpus_files=corpus.source_names,
                corpus_sentences=corpus.sentence_count,
                uses_text=examples.uses_text,
                validation_losses=trained.losses,
            )
            recorded = trainer.validation[:_BATCHES_RECORDED]
            stored = save_model(folder, card, trained.best, recorded)
            checkpoint.unlink()
        return stored


def train(
    graph: Graph,
    corpus: CorpusSource,
    *,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    device: str = "auto",
) -> StoredModel:
    """Train and store a model, whether or not one fits already. Resumes an interrupted run."""
    return Workbench(graph, corpus, ModelSettings(hops, neighbours, seed), device).train()
