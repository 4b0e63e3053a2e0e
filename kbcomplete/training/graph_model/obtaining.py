"""Obtains a graph model, by loading a stored one that fits or by training a new one."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Unpack

from kbcomplete.corpus.documents import CorpusSource
from kbcomplete.corpus.language import english_corpus
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_corpus
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_unchanged
from kbcomplete.model.scorer import MOST_LEARNED, FactScorer
from kbcomplete.settings import BEST_CONNECTED, ModelOptions, ModelSettings
from kbcomplete.training.graph_model.card import GRAPH_MODELS, MODEL_FORMAT, ModelCard
from kbcomplete.training.graph_model.stored import (
    StoredModel,
    fitting_models,
    model_folder,
    save_model,
)
from kbcomplete.training.store import checkpoint_folder, passed_over_if_damaged
from kbcomplete.util.files import locked
from kbcomplete.util.progress import log

_BATCHES_RECORDED = 4


class Model(NamedTuple):
    """Holds a stored model with its network loaded, ready to score."""

    stored: StoredModel
    network: FactScorer
    #: Whether it had to be trained.
    trained: bool

    @property
    def reads_text(self) -> bool:
        """Say whether it was trained with a corpus's counts and sentences, and so expects them."""
        return self.stored.card.uses_text and self.stored.card.settings.reads_text


def model_for(inputs: ModelInputs, *, needs_text: bool) -> Model:
    """Load the best stored model that fits the inputs, or train one if none does.

    With `needs_text`, a stored model must have been trained on enough text for this corpus.
    """
    if found := _load_fitting(inputs, needs_text, tells_why=True):
        return found
    with _training_lock(inputs):
        # Another command may have trained one while this one waited for the lock.
        if found := _load_fitting(inputs, needs_text):
            return found
        stored = train_on(inputs)
    return Model(stored, stored.network(inputs.device, inputs.relations), True)


def train(graph: Graph, corpus: CorpusSource, **options: Unpack[ModelOptions]) -> StoredModel:
    """Train and store a model, whether or not one fits already. An interrupted training resumes."""
    settings, corpus = ModelSettings.of(options), english_corpus(corpus)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"), records_edits=True)
    return train_on(with_corpus(inputs, corpus))


def train_on(inputs: ModelInputs, *, thorough: bool = False) -> StoredModel:
    """Train, calibrate and store a model for these inputs.

    With `thorough`, it learns from every concept of the graph, on the largest budget of pairs.
    """
    # Importing scikit-learn takes a second, which a run with a stored model can spare.
    from kbcomplete.training.graph_model.examples import Examples
    from kbcomplete.training.graph_model.trainer import Trainer

    corpus, folder = inputs.corpus, model_folder(inputs)
    with _training_lock(inputs), checkpoint_folder(folder.parent, folder.name) as checkpoints:
        well_connected = max(BEST_CONNECTED, min(len(inputs.corpus_concepts), 3 * BEST_CONNECTED))
        examples = Examples(inputs, inputs.state.concepts if thorough else well_connected)
        source = "the graph and the corpus" if examples.uses_text else "the graph alone"
        log.info("Training a model on %s, from %s.", inputs.device, source)
        trainer = Trainer(inputs, examples, thorough=thorough)
        network, losses = trainer.run(checkpoints)
        card = ModelCard(
            format=MODEL_FORMAT,
            settings=inputs.settings,
            architecture=network.architecture,
            encoder=inputs.embedder.identity,
            graph_loads=inputs.state.loads,
            graph_facts=inputs.state.loaded_facts,
            graph_revision=inputs.state.revision,
            corpus_digest=corpus.digest if corpus else "",
            corpus_files=corpus.source_names if corpus else [],
            corpus_sentences=corpus.sentence_count if corpus else 0,
            uses_text=examples.uses_text,
            validation_losses=losses,
            relations=tuple(network.learned),
            trust=trainer.trust,
            listed_share=trainer.calibrate(network),
        )
        require_unchanged(inputs.graph, inputs.state)
        recorded = [
            (network.narrowed(batch), targets.of_first(len(network.learned)))
            for batch, targets in trainer.validation[:_BATCHES_RECORDED]
        ]
        return save_model(folder, card, network, recorded)


def _load_fitting(
    inputs: ModelInputs, needs_text: bool, *, tells_why: bool = False
) -> Model | None:
    """Load the best stored model that fits and is not damaged, or return None."""
    for stored in fitting_models(inputs, needs_text=needs_text, tells_why=tells_why):
        with passed_over_if_damaged():
            network = stored.network(inputs.device, inputs.relations)
            log.info("Using the model %s.", stored.folder.name)
            if len(network.learned) < min(len(inputs.relations), MOST_LEARNED):
                log.info("It scores your newer relations by analogy. `kbc train` learns them.")
            return Model(stored, network, False)
    return None


def _training_lock(inputs: ModelInputs) -> AbstractContextManager[None]:
    """Return the lock that lets one command at a time train a graph model in this home."""
    return locked(GRAPH_MODELS.root(inputs.graph.home) / ".lock", "training a model")
