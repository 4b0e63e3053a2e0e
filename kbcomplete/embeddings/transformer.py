"""Embed phrases with a transformer, as the mean of its last hidden states over the tokens."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from kbcomplete.embeddings.encoder_names import PINNED
from kbcomplete.errors import ModelError
from kbcomplete.model.device import in_parts_that_fit, needing_memory
from kbcomplete.util.files import digest
from kbcomplete.util.hub import hub_file, loading
from kbcomplete.util.progress import progress_bar

Precision = Callable[[], AbstractContextManager[Any]]

#: Only these files of a model are fetched, and none of them can run code.
FILES = ("config.json", "tokenizer.json", "model.safetensors")
#: Weights with these prefixes do not affect the vectors, so a model may lack them.
_UNUSED = ("pooler.", "decoder.")
_TOKENS_A_BATCH = 2048
_MOST_PIECES = 32
_REMEDY = "name a smaller encoder"


class Transformer:
    """A frozen transformer encoder. `source` is a folder, or a model's name on the hub."""

    def __init__(self, source: str, device: torch.device, precision: Precision) -> None:
        self._source, self._device, self._precision = source, device, precision
        folder = Path(source).expanduser()
        if folder.is_dir():
            if lacking := [name for name in FILES if not (folder / name).is_file()]:
                raise ModelError(f"The folder {source} is no text encoder: it has no {lacking[0]}.")
            digests = "".join(digest(folder / name) for name in FILES)
            self.identity = hashlib.sha256(digests.encode()).hexdigest()
        else:
            folder = hub_file(source, FILES[0], PINNED.get(source)).parent
            self.identity = folder.name  # the commit
            for name in FILES[1:]:
                hub_file(source, name, self.identity)
        self.folder = folder
        try:
            config = json.loads((folder / "config.json").read_bytes())
            self.size: int = config.get("hidden_size") or self.loaded[1].config.hidden_size
        except ValueError as error:
            raise ModelError(f"The config.json of {source} is damaged ({error}).") from error

    def embed(self, phrases: list[str]) -> Iterator[tuple[Sequence[str], torch.Tensor]]:
        """Yield batches of phrases with their vectors, [batch, size], shortest phrases first."""
        tokenizer, network = self.loaded
        pieces = [tokenizer.encode(phrase).ids or [0] for phrase in phrases]
        by_length = sorted(zip(pieces, phrases, strict=True), key=lambda row: len(row[0]))
        with progress_bar("Embedding", len(phrases), " phrases") as bar:
            # Batches of one length need no padding.
            for length, group in itertools.groupby(by_length, key=lambda row: len(row[0])):
                while batch := list(itertools.islice(group, _TOKENS_A_BATCH // length)):
                    ids, texts = zip(*batch, strict=True)
                    yield texts, self._mean_states(network, torch.tensor(ids))
                    bar.update(len(batch))

    def _mean_states(self, network: Any, ids: torch.Tensor) -> torch.Tensor:
        def run(parts: list[slice]) -> torch.Tensor:
            outputs = (network(ids[part].to(self._device)) for part in parts)
            return torch.cat([one.last_hidden_state.float().mean(1).cpu() for one in outputs])

        with torch.no_grad(), self._precision(), needing_memory(self._device, _REMEDY):
            return in_parts_that_fit(run, len(ids), 1)

    def unload(self) -> None:
        vars(self).pop("loaded", None)

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokenizer and the network, which are loaded on first use."""
        from tokenizers import Tokenizer
        from transformers import AutoModel

        with loading(f"the text encoder {self._source}"):
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            network, report = AutoModel.from_pretrained(
                self.folder,
                use_safetensors=True,
                trust_remote_code=False,
                use_kernels=False,  # On a GPU, it would fetch code from the hub and run it.
                dtype=torch.float32,
                output_loading_info=True,
            )
        # Missing weights are an error, because transformers fills them in at random.
        if lacking := sorted(one for one in report["missing_keys"] if not one.startswith(_UNUSED)):
            raise ModelError(
                f"The weights of {self._source} lack {lacking[0]}. A model that needs code of its "
                "own cannot be used."
            )
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network
        with needing_memory(self._device, _REMEDY):
            return tokenizer, encoder.eval().to(self._device)
