"""Embed phrases with a transformer, as the mean of its last hidden states over the tokens."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from kbcomplete.embeddings.encoder_names import PINNED
from kbcomplete.errors import ModelError
from kbcomplete.util.files import digest
from kbcomplete.util.progress import progress_bar

Precision = Callable[[], AbstractContextManager[Any]]

#: Only these files of a model are fetched, and none of them can run code.
FILES = ("config.json", "tokenizer.json", "model.safetensors")
#: Weights with these prefixes do not affect the vectors, so a model may lack them.
_UNUSED = ("pooler.", "decoder.")
_TOKENS_A_BATCH = 2048
_MOST_PIECES = 32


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
            folder = _hub_file(source, FILES[0], PINNED.get(source)).parent
            self.identity = folder.name  # the commit
            for name in FILES[1:]:
                _hub_file(source, name, self.identity)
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
                    with torch.no_grad(), self._precision():
                        states = network(torch.tensor(ids, device=self._device)).last_hidden_state
                    yield texts, states.float().mean(1).cpu()
                    bar.update(len(batch))

    def unload(self) -> None:
        vars(self).pop("loaded", None)

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The tokenizer and the network, which are loaded on first use."""
        from tokenizers import Tokenizer
        from transformers import AutoModel, logging

        verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()  # it would list the weights of every head that we do not use
        logging.disable_progress_bar()
        try:
            tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
            # Loading must not advance the seeded random generator. Otherwise a trained model
            # would depend on whether its vectors were already cached.
            with torch.random.fork_rng(devices=[]):
                network, report = AutoModel.from_pretrained(
                    self.folder,
                    use_safetensors=True,
                    trust_remote_code=False,
                    dtype=torch.float32,
                    output_loading_info=True,
                )
        except Exception as error:  # these libraries' errors share no base class
            raise ModelError(f"Cannot load the text encoder {self._source}: {error}") from error
        finally:
            logging.set_verbosity(verbosity)
            if had_bars:
                logging.enable_progress_bar()
        # Missing weights are an error, because transformers fills them in at random.
        if lacking := sorted(one for one in report["missing_keys"] if not one.startswith(_UNUSED)):
            raise ModelError(
                f"The weights of {self._source} lack {lacking[0]}. A model that needs code of its "
                "own cannot be used."
            )
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        encoder = network.get_encoder() if network.config.is_encoder_decoder else network
        return tokenizer, encoder.eval().to(self._device)


def _hub_file(model: str, name: str, revision: str | None) -> Path:
    """Return the local path of a model's file, downloading it only if it is not cached."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with suppress(ValueError):  # an invalid name is reported by the download below
        if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
            return Path(cached)
    try:
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"{model} is no file or folder here, and its {name} cannot be fetched from "
            f"huggingface.co: {_why_not_fetched(error)}"
        ) from error


def _why_not_fetched(error: BaseException) -> str:
    """Describe why a download failed, and what to do about it.

    The hub's client wraps most HTTP errors in a network error, so the chain of causes is searched.
    """
    from huggingface_hub import errors

    from kbcomplete.util.download import refusal

    answer: BaseException | None = error
    while answer and not isinstance(answer, errors.HfHubHTTPError):
        answer = answer.__cause__
    if not isinstance(answer, errors.HfHubHTTPError):
        cause = str(error).strip().partition("\n")[0]
        check = "name" if isinstance(error, errors.HFValidationError) else "network"
        return f"check the {check}, and try again. ({cause})"
    status = answer.response.status_code
    if isinstance(answer, errors.GatedRepoError):
        return "the model is gated. Ask for access on its page, then log in or set HF_TOKEN."
    if status in (401, 403, 404):
        return (
            f"the hub has no such file, or does not show it to you (HTTP status {status}). "
            "Check the name, and HF_TOKEN if the model is private."
        )
    return refusal(status)
