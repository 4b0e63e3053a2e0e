"""Lists, exports, imports and deletes a home's graph models and rankers."""

import shutil
import zipfile
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from kbcomplete.errors import InputError, ModelError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import GraphState, state_if_any
from kbcomplete.ranking.card import RANKERS, RankerCard
from kbcomplete.training.graph_model.card import GRAPH_MODELS, WEIGHTS_FILE, ModelCard
from kbcomplete.training.store import ModelStore, damaged, name_for
from kbcomplete.util.files import digest, scratch_folder
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output

_STORES: dict[str, ModelStore[Any]] = {"graph model": GRAPH_MODELS, "ranker": RANKERS}
_LARGEST_FILE = 1 << 30


@dataclass(frozen=True)
class ModelEntry:
    name: str
    #: "graph model" or "ranker".
    kind: str
    #: When it was trained or imported, in UTC.
    stored: str
    #: The number of sentences that it learned from.
    sentences: int
    #: The options with which a command uses it.
    options: str
    fits: bool
    #: Why it does not fit the graph, or an empty string.
    reason: str


def list_models(graph: Graph) -> list[ModelEntry]:
    """List the home's models, newest first, and say why any does not fit the graph."""
    state = state_if_any(graph)
    entries = [_entry(folder, kind, state) for folder, kind in _kinds_by_folder(graph).items()]
    return sorted(entries, key=lambda one: one.stored, reverse=True)


def export_model(graph: Graph, name: str, file: StrPath, *, force: bool = False) -> None:
    """Write a model's card and weights to a zip file. It holds no sentence and no decision."""
    folder, kind = _named(graph, name)
    _checked_card(folder, kind)
    with (
        Output(file, "export model", force=force).writing() as draft,
        zipfile.ZipFile(draft, "w") as archive,
    ):
        for one in _exported_files(kind):
            archive.write(folder / one, one)


def import_model(graph: Graph, file: StrPath) -> ModelEntry:
    """Check an exported model, and store it in this home."""
    with scratch_folder(GRAPH_MODELS.root(graph.home), "importing") as scratch:
        try:
            with zipfile.ZipFile(file) as archive:
                kind = "ranker" if RANKERS.card_file in archive.namelist() else "graph model"
                for one in map(archive.getinfo, _exported_files(kind)):
                    if one.file_size > _LARGEST_FILE:
                        raise ModelError(f"its {one.filename} is larger than 1 GB")
                    archive.extract(one, scratch)
            card = _checked_card(scratch, kind)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, ModelError) as error:
            cause = str(error).replace(str(scratch), str(file))
            raise InputError(
                f"{file} is no model from `kbc models export`, or a damaged one: {cause}"
            ) from error
        name = name_for([digest(scratch / one) for one in _exported_files(kind)])

        def write_files(draft: Path) -> None:
            shutil.move(scratch / WEIGHTS_FILE, draft)

        folder = _STORES[kind].root(graph.home) / name
        _STORES[kind].save(folder, card, write_files)
    return _entry(folder, kind, state_if_any(graph))


def delete_model(graph: Graph, name: str) -> None:
    """Delete a stored model. Candidates that it scored stay as they are."""
    folder, _ = _named(graph, name)
    with scratch_folder(folder.parent, "deleting") as scratch:
        folder.rename(scratch / "model")


def _entry(folder: Path, kind: str, state: GraphState | None) -> ModelEntry:
    stored = datetime.fromtimestamp(folder.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    try:
        card = _STORES[kind].read_card(folder)
        _require_whole(folder / WEIGHTS_FILE)
    except ModelError as error:
        return ModelEntry(folder.name, kind, stored, 0, "", False, str(error))
    reason = card.misfit(state) if state else "No graph is loaded."
    sentences = card.text_size if isinstance(card, ModelCard) else 0
    options = card.settings.as_options
    return ModelEntry(folder.name, kind, stored, sentences, options, not reason, reason)


def _require_whole(weights: Path) -> None:
    """Refuse a file that lacks any of the tensors which its header lists."""
    try:
        safe_open(weights, "numpy")
    except (SafetensorError, OSError) as error:
        raise damaged(weights, error) from error


def _exported_files(kind: str) -> tuple[str, str]:
    # The recorded batches stay behind, as they hold pairs of the corpus and reviewers' decisions.
    return _STORES[kind].card_file, WEIGHTS_FILE


def _checked_card(folder: Path, kind: str) -> ModelCard | RankerCard:
    """Return a model's card, once its weights are seen to load."""
    # These import PyTorch, which takes far longer than listing the models does.
    from kbcomplete.model.device import CPU
    from kbcomplete.ranking.stored import read_ranker
    from kbcomplete.training.graph_model.stored import StoredModel

    if kind == "ranker":
        return read_ranker(folder)[0]
    (model := StoredModel.open(folder)).network(CPU)
    return model.card


def _kinds_by_folder(graph: Graph) -> dict[Path, str]:
    return {one: kind for kind, store in _STORES.items() for one in store.folders(graph.home)}


def _named(graph: Graph, name: str) -> tuple[Path, str]:
    """Return the folder and kind of the model with this name, or of the one that begins so."""
    kinds = _kinds_by_folder(graph)
    folders = [one for one in kinds if name and one.name.startswith(name)]
    folders = [one for one in folders if one.name == name] or folders
    if len(folders) != 1:
        problem = "Several models begin with" if folders else "There is no model"
        raise InputError(f"{problem} {name!r}. `kbc models` lists them.")
    return folders[0], kinds[folders[0]]
