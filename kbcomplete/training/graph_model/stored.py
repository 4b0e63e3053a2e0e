"""Saves and loads graph models, and finds those that fit a graph and a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.graph.schema import GraphState
from kbcomplete.model.architecture import Architecture
from kbcomplete.model.batch import Labelled
from kbcomplete.model.scorer import FactScorer
from kbcomplete.relations import RELATIONS, Relation, RelationSet
from kbcomplete.settings import ModelSettings
from kbcomplete.training.graph_model.recorded_batches import record_batches
from kbcomplete.training.store import ModelStore, name_for
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.progress import log

MODEL_FORMAT = 2
WEIGHTS_FILE = "weights.safetensors"
#: A model serves corpora of up to this many times the sentences that it was trained on.
CORPUS_GROWTH = 4
#: A model serves graphs whose number of facts differs from its own graph's by up to this share.
GRAPH_DRIFT = 0.1


@dataclass(frozen=True)
class ModelCard:
    """Records a graph model's settings and architecture, and what it was trained on."""

    format: int
    settings: ModelSettings
    architecture: Architecture
    #: Identifies the phrase vectors by their content.
    encoder: str
    #: The digests of the files loaded into the graph.
    graph_loads: list[str]
    #: The graph's number of facts. Accepted candidates are left out, so as not to force retraining.
    graph_facts: int
    corpus_digest: str
    corpus_files: list[str]
    corpus_sentences: int
    #: False where the corpus was too small to learn from, and only the graph taught the model.
    uses_text: bool
    validation_losses: list[float]
    #: Of the held-out pairs that surely belong in the graph, the share that it lists.
    listed_share: float
    #: The revision of the graph's decisions when the model was trained.
    graph_revision: int = 0
    #: The graph's relations, in the order of the network's outputs. Older cards have ConceptNet's.
    relations: tuple[Relation, ...] = tuple(RELATIONS)

    def fits_graph(self, graph: GraphState) -> bool:
        """Say whether the graph has this model's loads and relations, and about as many facts."""
        drift = abs(graph.loaded_facts - self.graph_facts) / self.graph_facts
        has_loads = set(self.graph_loads) <= set(graph.loads)
        return has_loads and drift <= GRAPH_DRIFT and self.relations == graph.relations

    @property
    def text_size(self) -> int:
        """Return the number of sentences that the model learned from."""
        return self.corpus_sentences if self.uses_text else 0


GRAPH_MODELS = ModelStore("models", "model.json", ModelCard, MODEL_FORMAT)


@dataclass(frozen=True)
class StoredModel:
    """Refers to a trained graph model on disk, by its folder and its card."""

    folder: Path
    card: ModelCard

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        return cls(folder, GRAPH_MODELS.read_card(folder))

    def network(self, device: torch.device) -> FactScorer:
        """Load the network onto `device`, in evaluation mode."""
        weights, _ = read_tensors(self.folder / WEIGHTS_FILE)
        with torch.random.fork_rng(devices=[]):
            network = FactScorer(self.card.architecture, RelationSet(self.card.relations))
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise ModelError(f"The weights in {self.folder} are another model's.") from error
        return network.eval().to(device)


def model_folder(inputs: ModelInputs) -> Path:
    """Return the folder for a model of these inputs, named by a hash of what it depends on."""
    settings = replace(inputs.settings, vectors=inputs.embedder.identity)
    corpus = inputs.corpus and inputs.corpus.digest
    state = inputs.state
    identity = [MODEL_FORMAT, state.loads, state.facts, state.revision, corpus, settings]
    return GRAPH_MODELS.root(inputs.graph.home) / name_for(identity)


def save_model(
    folder: Path, card: ModelCard, network: FactScorer, recorded: Sequence[Labelled]
) -> StoredModel:
    """Store a network with its card, and with some batches for `kbc check-device`."""

    def write_files(draft: Path) -> None:
        write_tensors(draft / WEIGHTS_FILE, network.state_dict())
        record_batches(draft, recorded)

    GRAPH_MODELS.save(folder, card, write_files)
    return StoredModel(folder, card)


def stored_models(home: Path) -> Iterator[StoredModel]:
    """Yield the graph models in a home, and warn of those whose cards cannot be read."""
    for folder in GRAPH_MODELS.folders(home):
        try:
            yield StoredModel.open(folder)
        except ModelError as error:
            log.warning("%s It is passed over.", error)


def fitting_models(inputs: ModelInputs, *, needs_text: bool) -> list[StoredModel]:
    """Return the stored models that fit the inputs, the best first.

    The best was trained on the most text, where this corpus's own model counts CORPUS_GROWTH times.
    Among equals, it is the one that has learned from later decisions. With `needs_text`, a model
    must have learned from at least 1 / CORPUS_GROWTH as many sentences as the corpus has.
    """
    corpus = inputs.corpus
    least = corpus.sentence_count / CORPUS_GROWTH if corpus and needs_text else 0

    def merit(model: StoredModel) -> tuple[int, int]:
        own = corpus is not None and model.card.corpus_digest == corpus.digest
        return model.card.text_size * (CORPUS_GROWTH if own else 1), model.card.graph_revision

    fitting = [
        model
        for model in stored_models(inputs.graph.home)
        # Vectors are the same if their content is, wherever they are kept.
        if replace(model.card.settings, vectors=inputs.settings.vectors) == inputs.settings
        and model.card.encoder == inputs.embedder.identity
        and model.card.fits_graph(inputs.state)
        and model.card.text_size >= least
    ]
    return sorted(fitting, key=merit, reverse=True)
