"""Saves and loads graph models, and finds those that fit a graph and a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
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

MODEL_FORMAT = 3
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
    #: The relations that have weights of their own, in their order. Older cards have ConceptNet's.
    relations: tuple[Relation, ...] = tuple(RELATIONS)

    #: The highest chance that the held-out pairs are enough to vouch for.
    trust: float = 1.0

    def misfit(self, graph: GraphState) -> str:
        """Say why the model cannot serve this graph, or return an empty string if it can."""
        if reason := changed_since(self.graph_loads, self.graph_facts, graph):
            return reason
        for one, other in zip_longest(self.relations, graph.relations[: len(self.relations)]):
            if not other or (one.name, one.symmetric) != (other.name, other.symmetric):
                return f"The graph lacks its relation {one.name}, or has it in another form."
        return ""

    @property
    def text_size(self) -> int:
        """Return the number of sentences that the model learned from."""
        return self.corpus_sentences if self.uses_text else 0


def changed_since(loads: Sequence[str], facts: int, graph: GraphState) -> str:
    """Say how a graph is too unlike one with these loads and facts, or return an empty string."""
    # What follows the slash in a load's digest only tells apart tables with the same facts.
    held, own = ({one.partition("/")[0] for one in its} for its in (graph.loads, loads))
    if not own <= held:
        return "It was trained on a file of facts that this graph does not hold."
    if abs(graph.loaded_facts - facts) > GRAPH_DRIFT * facts:
        return (
            f"It was trained on {facts:,} facts and the graph has {graph.loaded_facts:,}, "
            f"which is more than {GRAPH_DRIFT:.0%} apart."
        )
    return ""


def other_settings(settings: ModelSettings) -> str:
    """Say that a stored model does not fit because it has these settings."""
    return f"It has other settings: {settings.as_options or 'the default ones'}."


GRAPH_MODELS = ModelStore("models", "model.json", ModelCard, MODEL_FORMAT)


@dataclass(frozen=True)
class StoredModel:
    """Refers to a trained graph model on disk, by its folder and its card."""

    folder: Path
    card: ModelCard

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        return cls(folder, GRAPH_MODELS.read_card(folder))

    def network(self, device: torch.device, relations: RelationSet | None = None) -> FactScorer:
        """Load the network onto `device`, in evaluation mode, for its own or more `relations`."""
        own = RelationSet(self.card.relations)
        weights, _ = read_tensors(self.folder / WEIGHTS_FILE)
        with torch.random.fork_rng(devices=[]):
            network = FactScorer(self.card.architecture, relations or own, len(own))
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise ModelError(f"The weights in {self.folder} are another model's.") from error
        network.trust = self.card.trust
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


def fitting_models(
    inputs: ModelInputs, *, needs_text: bool, tells_why: bool = False
) -> list[StoredModel]:
    """Return the stored models that fit the inputs, the best first.

    The best was trained on the most text, where this corpus's own model counts CORPUS_GROWTH times.
    Among equals, it is the one that has learned from later decisions. With `needs_text`, a model
    must have learned from at least 1 / CORPUS_GROWTH as many sentences as the corpus has. With
    `tells_why`, the reasons are logged if none fits.
    """
    corpus = inputs.corpus
    least = corpus.sentence_count / CORPUS_GROWTH if corpus and needs_text else 0

    def merit(model: StoredModel) -> tuple[int, int]:
        own = corpus is not None and model.card.corpus_digest == corpus.digest
        return model.card.text_size * (CORPUS_GROWTH if own else 1), model.card.graph_revision

    def misfit(card: ModelCard) -> str:
        # Vectors are the same if their content is, wherever they are kept.
        settings = replace(card.settings, vectors=inputs.settings.vectors)
        if settings != inputs.settings or card.encoder != inputs.embedder.identity:
            return other_settings(card.settings)
        if card.text_size < least:
            return f"It learned from {card.text_size:,} sentences, too few for this corpus."
        return card.misfit(inputs.state)

    models = sorted(stored_models(inputs.graph.home), key=merit, reverse=True)
    reasons = [misfit(model.card) for model in models]
    if tells_why and all(reasons):
        for model, reason in zip(models, reasons, strict=True):
            log.info("The stored model %s does not fit. %s", model.folder.name, reason)
    return [model for model, reason in zip(models, reasons, strict=True) if not reason]
