"""Getting a model: a stored one that fits, or a newly trained one."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from kbcomplete.errors import ModelError
from kbcomplete.files import locked
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_unchanged
from kbcomplete.mining.model_store import (
    MODEL_FORMAT,
    ModelCard,
    StoredModel,
    fitting_models,
    model_folder,
    save_model,
)
from kbcomplete.mining.settings import BEST_CONNECTED, ModelSettings
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.scorer import FactScorer
from kbcomplete.places import StrPath, folder_in
from kbcomplete.progress import log
from kbcomplete.text.corpus import CorpusSource

_BATCHES_RECORDED = 4


class Model(NamedTuple):
    stored: StoredModel
    network: FactScorer
    #: Whether it had to be trained.
    trained: bool


def model_for(bench: Workbench, *, needs_text: bool) -> Model:
    if found := _fitting(bench, needs_text):
        return found
    with _training_turn(bench):
        if found := _fitting(bench, needs_text):  # trained by the command that we waited for
            return found
        stored = train_on(bench)
    return Model(stored, stored.network(bench.device), True)


def train(
    graph: Graph,
    corpus: CorpusSource,
    *,
    model: str = ModelSettings.network,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    vectors: StrPath | None = None,
    device: str = "auto",
) -> StoredModel:
    """Train and store a model, whether or not one fits already. Resumes an interrupted run."""
    settings = ModelSettings.of(hops, neighbours, seed, vectors, model)
    return train_on(Workbench(graph, corpus, settings, device, records_edits=True))


def train_on(bench: Workbench, *, thorough: bool = False) -> StoredModel:
    """`thorough` learns from every concept of the graph, on the largest budget."""
    # Importing scikit-learn takes a second, which a run with a stored model can spare.
    from kbcomplete.mining.examples import Examples
    from kbcomplete.mining.training import Trainer

    corpus, folder = bench.corpus, model_folder(bench)
    checkpoint = folder.with_suffix(".checkpoint")
    with _training_turn(bench):
        well_connected = max(BEST_CONNECTED, min(len(bench.concepts), 3 * BEST_CONNECTED))
        examples = Examples(bench, bench.state.concepts if thorough else well_connected)
        source = "the graph and the corpus" if examples.uses_text else "the graph alone"
        log.info("Training a model on %s, from %s.", bench.device, source)
        trainer = Trainer(bench, examples, thorough=thorough)
        trained = trainer.run(checkpoint)
        card = ModelCard(
            format=MODEL_FORMAT,
            settings=bench.settings,
            architecture=trained.best.architecture,
            encoder=bench.table.identity,
            graph_loads=bench.state.loads,
            graph_facts=bench.state.loaded_facts,
            graph_revision=bench.state.revision,
            corpus_digest=corpus.digest if corpus else "",
            corpus_files=corpus.source_names if corpus else [],
            corpus_sentences=corpus.sentence_count if corpus else 0,
            uses_text=examples.uses_text,
            validation_losses=trained.losses,
            listed_share=trainer.calibrate(trained.best),
        )
        require_unchanged(bench.graph, bench.state)
        stored = save_model(folder, card, trained.best, trainer.validation[:_BATCHES_RECORDED])
        checkpoint.unlink()
    return stored


def _fitting(bench: Workbench, needs_text: bool) -> Model | None:
    for stored in fitting_models(bench, needs_text=needs_text):
        try:
            network = stored.network(bench.device)
        except ModelError as error:
            log.warning("%s It is passed over.", error)
        else:
            log.info("Using the model %s.", stored.folder.name)
            return Model(stored, network, False)
    return None


def _training_turn(bench: Workbench) -> AbstractContextManager[None]:
    return locked(folder_in(bench.graph.home, "models") / ".lock", "training a model")
