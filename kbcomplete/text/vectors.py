"""Frozen phrase vectors. A phrase is embedded when first needed, and then kept in the cache."""

import itertools
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kbcomplete.arrays import Array
from kbcomplete.errors import ModelError
from kbcomplete.places import cache_folder
from kbcomplete.progress import log, progress_bar
from kbcomplete.sequences import batches

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
VECTOR_SIZE = 384

_TOKENS_A_BATCH = 2048
_MOST_PIECES = 32
_WORTH_A_NOTE = 20_000


class PhraseVectors:
    """`precision` gives the context in which the encoder runs, such as an autocast."""

    def __init__(
        self,
        device: torch.device,
        precision: Callable[[], AbstractContextManager[Any]],
    ) -> None:
        self._device = device
        self._precision = precision

    def __call__(self, phrases: Sequence[str]) -> Array:
        """Unit vectors of distinct phrases, [phrases, VECTOR_SIZE], in half precision."""
        file = cache_folder("vectors") / f"{ENCODER_REVISION[:12]}.sqlite"
        vectors = np.empty((len(phrases), VECTOR_SIZE), np.float16)
        places = {phrase: place for place, phrase in enumerate(phrases)}
        try:
            with closing(sqlite3.connect(file, timeout=120)) as cache:
                for phrase, packed in self._through_cache(cache, sorted(phrases)):
                    vectors[places[phrase]] = np.frombuffer(packed, np.float16)
        except sqlite3.DatabaseError as error:
            raise ModelError(f"The cache {file} is unusable ({error}). Delete it.") from error
        return vectors

    def _through_cache(
        self, cache: sqlite3.Connection, phrases: list[str]
    ) -> Iterator[tuple[str, bytes]]:
        cache.execute("CREATE TABLE IF NOT EXISTS vector (phrase TEXT PRIMARY KEY, packed BLOB)")
        missing: list[str] = []
        for batch in batches(phrases, 900):
            marks = ",".join("?" * len(batch))
            found = dict(cache.execute(f"SELECT * FROM vector WHERE phrase IN ({marks})", batch))
            missing += [phrase for phrase in batch if phrase not in found]
            yield from found.items()
        if len(missing) >= _WORTH_A_NOTE:
            log.info("Embedding %s phrases. They are cached for later runs.", f"{len(missing):,}")
        for rows in self._embed(missing) if missing else ():
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vector VALUES (?, ?)", rows)
            yield from rows

    def _embed(self, phrases: list[str]) -> Iterator[list[tuple[str, bytes]]]:
        tokenizer, network = self._encoder
        pieces = [tokenizer.encode(phrase).ids for phrase in phrases]
        by_length = sorted(zip(pieces, phrases, strict=True), key=lambda row: len(row[0]))
        with progress_bar("Embedding", len(phrases), " phrases") as bar:
            # Batches of one length need no padding.
            for length, group in itertools.groupby(by_length, key=lambda row: len(row[0])):
                while batch := list(itertools.islice(group, _TOKENS_A_BATCH // length)):
                    ids, texts = zip(*batch, strict=True)
                    with torch.no_grad(), self._precision():
                        states = network(torch.tensor(ids, device=self._device)).last_hidden_state
                    vectors = torch.nn.functional.normalize(states.float().mean(1)).half().cpu()
                    yield list(zip(texts, map(np.ndarray.tobytes, vectors.numpy()), strict=True))
                    bar.update(len(batch))

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        from safetensors.torch import load_file
        from tokenizers import Tokenizer
        from transformers import BertConfig, BertModel

        config, vocabulary, weights = map(
            _encoder_file, ("config.json", "tokenizer.json", "model.safetensors")
        )
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_PIECES)
        # Its random start must not move the seeded generator: a cold cache would change a model.
        with torch.random.fork_rng(devices=[]):
            network: torch.nn.Module = BertModel(BertConfig.from_json_file(config), False)
        stored = load_file(weights)
        network.load_state_dict({name: stored[name] for name in network.state_dict()})
        return tokenizer, network.eval().to(self._device)


def _encoder_file(name: str) -> Path:
    """The hub is asked only for what its cache lacks."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(ENCODER, name, revision=ENCODER_REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(ENCODER, name, revision=ENCODER_REVISION))
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"Cannot fetch the text encoder {ENCODER} from huggingface.co, which the first "
            f"run needs. Check the network and try again. ({error})"
        ) from error
