"""Finds a language model's files in a folder or on the hub, and identifies the model."""

import hashlib
import json
from pathlib import Path

from kbcomplete.embeddings.encoder_names import PINNED
from kbcomplete.errors import ModelError
from kbcomplete.util.hub import hub_file

_CONFIG, _TOKENIZER = "config.json", "tokenizer.json"
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"


class ModelFiles:
    """The files of the model `source`, none of which can run code.

    The weights are not downloaded until `fetch` is called, as cached verdicts need none.
    """

    def __init__(self, source: str) -> None:
        self.source, self.folder = source, Path(source).expanduser()
        self._is_local = self.folder.is_dir()
        if self._is_local:
            files = [self.folder / _CONFIG, self.folder / _TOKENIZER]
            files += sorted(self.folder.glob("model*.safetensors")) or [self.folder / _WEIGHTS]
            if lacking := [file.name for file in files if not file.is_file()]:
                raise ModelError(
                    f"The folder {source} is no language model: it has no {lacking[0]}."
                )
            # Hashing gigabytes of weights would add seconds to every command.
            marks = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
            self.identity = hashlib.sha256(
                repr((self.folder.resolve(), marks)).encode()
            ).hexdigest()
        else:
            self.folder = hub_file(source, _CONFIG, PINNED.get(source)).parent
            self.identity = self.folder.name  # The hub's cache names the folder after the commit.

    def fetch(self) -> Path:
        """Download the files that are still missing, and return the folder."""
        if not self._is_local:
            for name in [_TOKENIZER, *self._weight_files()]:
                hub_file(self.source, name, self.identity)
        return self.folder

    def _weight_files(self) -> list[str]:
        """Return the name of the one file of weights, or the names of its shards."""
        if not (self.folder / _SHARD_INDEX).is_file():
            try:
                return [hub_file(self.source, _WEIGHTS, self.identity).name]
            except ModelError as error:
                try:
                    hub_file(self.source, _SHARD_INDEX, self.identity)
                except ModelError:
                    raise error from error.__cause__
        index = json.loads((self.folder / _SHARD_INDEX).read_bytes())
        return sorted(set(index["weight_map"].values()))
