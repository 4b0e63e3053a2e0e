"""Lists, exports, imports and deletes a home's graph models."""

import shutil
import zipfile
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from kbcomplete.errors import InputError, ModelError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import state_if_any
from kbcomplete.model.device import CPU
from kbcomplete.training.graph_model.stored import GRAPH_MODELS, WEIGHTS_FILE, StoredModel
from kbcomplete.training.store import name_for
from kbcomplete.util.files import digest, scratch_folder
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output

#: The recorded batches stay behind, as they hold pairs of the corpus and reviewers' decisions.
_EXPORTED = (GRAPH_MODELS.card_file, WEIGHTS_FILE)
_LARGEST_FILE = 1 << 30


@dataclass(frozen=True)
class ModelEntry:
    name: str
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
    """List the home's graph models, newest first, and say why any does not fit the graph."""
    state, entries = state_if_any(graph), []
    for folder in GRAPH_MODELS.folders(graph.home):
        stored = datetime.fromtimestamp(folder.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        try:
            (model := StoredModel.open(folder)).network(CPU)
        except ModelError as error:
            entries.append(ModelEntry(folder.name, stored, 0, "", False, str(error)))
            continue
        card = model.card
        reason = card.misfit(state) if state else "No graph is loaded."
        entries.append(
            ModelEntry(
                folder.name, stored, card.text_size, card.settings.as_options, not reason, reason
            )
        )
    return sorted(entries, key=lambda one: one.stored, reverse=True)


def export_model(graph: Graph, name: str, file: StrPath, *, force: bool = False) -> None:
    """Write a model's card and weights to a zip file. It holds no sentence and no decision."""
    (model := StoredModel.open(_folder(graph, name))).network(CPU)
    with (
        Output(file, "export model", force=force).writing() as draft,
        zipfile.ZipFile(draft, "w") as archive,
    ):
        for one in _EXPORTED:
            archive.write(model.folder / one, one)


def import_model(graph: Graph, file: StrPath) -> ModelEntry:
    """Check an exported model, and store it in this home."""
    root = GRAPH_MODELS.root(graph.home)
    with scratch_folder(root, "importing") as scratch:
        try:
            with zipfile.ZipFile(file) as archive:
                for one in map(archive.getinfo, _EXPORTED):
                    if one.file_size > _LARGEST_FILE:
                        raise ModelError(f"its {one.filename} is larger than 1 GB")
                    archive.extract(one, scratch)
            StoredModel.open(scratch).network(CPU)
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, ModelError) as error:
            cause = str(error).replace(str(scratch), str(file))
            raise InputError(
                f"{file} is no model from `kbc models export`, or a damaged one: {cause}"
            ) from error
        folder = root / name_for([digest(scratch / one) for one in _EXPORTED])
        card = GRAPH_MODELS.read_card(scratch)

        def write_files(draft: Path) -> None:
            shutil.move(scratch / WEIGHTS_FILE, draft)

        GRAPH_MODELS.save(folder, card, write_files)
    return next(one for one in list_models(graph) if one.name == folder.name)


def delete_model(graph: Graph, name: str) -> None:
    """Delete a stored model. Candidates that it scored stay as they are."""
    folder = _folder(graph, name)
    with scratch_folder(folder.parent, "deleting") as scratch:
        folder.rename(scratch / "model")


def _folder(graph: Graph, name: str) -> Path:
    """Return the folder of the model with this name, or of the only one whose name begins so."""
    folders = [
        one for one in GRAPH_MODELS.folders(graph.home) if name and one.name.startswith(name)
    ]
    folders = [one for one in folders if one.name == name] or folders
    if len(folders) != 1:
        problem = "Several models begin with" if folders else "There is no model"
        raise InputError(f"{problem} {name!r}. `kbc models` lists them.")
    return folders[0]
