"""Trained models on disk, and which of them fits a graph and a corpus."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import torch

from kbcomplete.errors import ModelError
from kbcomplete.files import scratch_folder
from kbcomplete.graph.schema import GraphState
from kbcomplete.mining.recording import record_batches
from kbcomplete.mining.settings import ModelSettings
from kbcomplete.mining.tensor_files import read_tensors, write_tensors
from kbcomplete.mining.workbench import Workbench
from kbcomplete.model.batch import Labelled
from kbcomplete.model.scorer import Architecture, FactScorer
from kbcomplete.progress import log

MODEL_FORMAT = 2
CARD_FILE, WEIGHTS_FILE = "model.json", "weights.safetensors"
#: A model serves corpora of up to this many times the sentences that it was trained on.
CORPUS_GROWTH = 4
#: And graphs whose number of facts differs by up to this share.
GRAPH_DRIFT = 0.1


class OutdatedModel(ModelError):
    pass


@dataclass(frozen=True)
class ModelCard:
    """What a model is, and what it was trained on."""

    format: int
    settings: ModelSettings
    architecture: Architecture
    #: Names the content of the phrase vectors.
    encoder: str
    #: The digests of the files loaded into the graph.
    graph_loads: list[str]
    #: Without accepted ones, which must not force a retraining.
    graph_facts: int
    corpus_digest: str
    corpus_files: list[str]
    corpus_sentences: int
    #: False where the corpus was too small to learn from, and only the graph taught the model.
    uses_text: bool
    validation_losses: list[float]
    #: Of the held-out pairs that surely belong in the graph, the share that it lists.
    listed_share: float
    #: Of the graph's decisions, when it was trained.
    graph_revision: int = 0

    def fits_graph(self, graph: GraphState) -> bool:
        drift = abs(graph.loaded_facts - self.graph_facts) / self.graph_facts
        return set(self.graph_loads) <= set(graph.loads) and drift <= GRAPH_DRIFT

    @property
    def text_size(self) -> int:
        return self.corpus_sentences if self.uses_text else 0


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    card: ModelCard

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        try:
            written = msgspec.json.decode((folder / CARD_FILE).read_bytes(), type=dict)
            if written.get("format", 0) > MODEL_FORMAT:
                raise ModelError(f"The model in {folder} needs a later release of kbcomplete.")
            if written.get("format", MODEL_FORMAT) < MODEL_FORMAT:
                raise OutdatedModel(f"The model in {folder} is an earlier network's. Train anew.")
            return cls(folder, msgspec.convert(written, ModelCard))
        except (OSError, TypeError, msgspec.DecodeError) as error:
            raise ModelError(f"{folder / CARD_FILE} is missing or damaged ({error}).") from error

    def network(self, device: torch.device) -> FactScorer:
        weights, _ = read_tensors(self.folder / WEIGHTS_FILE)
        with torch.random.fork_rng(devices=[]):
            network = FactScorer(self.card.architecture)
        try:
            network.load_state_dict(weights)
        except RuntimeError as error:
            raise ModelError(f"The weights in {self.folder} are another model's.") from error
        return network.eval().to(device)


def model_folder(bench: Workbench) -> Path:
    settings = replace(bench.settings, vectors=bench.table.identity)
    corpus = bench.corpus and bench.corpus.digest
    state = bench.state
    identity = [MODEL_FORMAT, state.loads, state.facts, state.revision, corpus, settings]
    name = hashlib.sha256(msgspec.json.encode(identity)).hexdigest()[:12]
    return bench.graph.home / "models" / name


def save_model(
    folder: Path, card: ModelCard, network: FactScorer, recorded: Sequence[Labelled]
) -> StoredModel:
    """The folder appears with all its files, or not at all."""
    with scratch_folder(folder.parent, "saving") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        write_tensors(draft / WEIGHTS_FILE, network.state_dict())
        (draft / CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
        record_batches(draft, recorded)
        if folder.exists():
            shutil.move(folder, Path(scratch, "replaced"))
        draft.rename(folder)
    return StoredModel(folder, card)


def stored_models(home: Path) -> Iterator[StoredModel]:
    for folder in sorted(home.glob("models/[!.]*/")):
        try:
            yield StoredModel.open(folder)
        except OutdatedModel:
            continue
        except ModelError as error:
            log.warning("%s It is passed over.", error)


def fitting_models(bench: Workbench, *, needs_text: bool) -> list[StoredModel]:
    """Best first: the one trained on the most text, but this corpus's own if it comes near.

    Among equals, the one that has learned from later decisions.
    """
    corpus = bench.corpus
    least = corpus.sentence_count / CORPUS_GROWTH if corpus and needs_text else 0

    def merit(model: StoredModel) -> tuple[int, int]:
        own = corpus is not None and model.card.corpus_digest == corpus.digest
        return model.card.text_size * (CORPUS_GROWTH if own else 1), model.card.graph_revision

    fitting = [
        model
        for model in stored_models(bench.graph.home)
        # Vectors are the same if their content is, wherever they are kept.
        if replace(model.card.settings, vectors=bench.settings.vectors) == bench.settings
        and model.card.encoder == bench.table.identity
        and model.card.fits_graph(bench.state)
        and model.card.text_size >= least
    ]
    return sorted(fitting, key=merit, reverse=True)
