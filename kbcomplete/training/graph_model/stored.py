"""Saves and loads graph models, and finds those that fit a graph and a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from kbcomplete.errors import ModelError
from kbcomplete.features.inputs import ModelInputs
from kbcomplete.model.batch import Labelled
from kbcomplete.model.scorer import FactScorer
from kbcomplete.relations import RelationSet
from kbcomplete.training.graph_model.card import (
    GRAPH_MODELS,
    MODEL_FORMAT,
    WEIGHTS_FILE,
    ModelCard,
    other_settings,
)
from kbcomplete.training.graph_model.recorded_batches import record_batches
from kbcomplete.training.store import log_misfits, name_for
from kbcomplete.training.tensor_files import read_tensors, write_tensors

#: A model serves corpora of up to this many times the sentences that it was trained on.
CORPUS_GROWTH = 4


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


def stored_models(home: Path) -> list[StoredModel]:
    """List the graph models in a home, and warn of those whose cards cannot be read."""
    return [StoredModel(*one) for one in GRAPH_MODELS.cards(home)]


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
    reasons = {model.folder: misfit(model.card) for model in models}
    if tells_why:
        log_misfits(reasons)
    return [model for model in models if not reasons[model.folder]]
