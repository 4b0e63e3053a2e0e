"""Embed phrases with a frozen encoder, and cache the vectors so that each is computed once."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from kbcomplete.corpus.words import word_set
from kbcomplete.embeddings.transformer import Precision, Transformer
from kbcomplete.embeddings.word_vectors import WordVectors
from kbcomplete.errors import ModelError
from kbcomplete.util.arrays import Array
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import batches

_WORTH_A_NOTE = 20_000
#: The mean vector of these words is subtracted from every vector, so that unrelated phrases have
#: a cosine similarity near zero.
_ORDINARY_WORDS = word_set(
    """
    air animal answer arm ball bed bird black boat book bread bridge build buy car carry chair child
    city clean cloud cold colour cook cut dance day doctor door drink earth eat eye fall family fast
    field fire fish floor flower friend game garden give glass grass green hair hand happy heavy
    horse house idea jump key kitchen laugh law learn letter light machine market metal milk money
    mountain music name night number old open paint paper picture plant play question rain river
    road run salt school sea shirt shoe sing sleep small snow soft speak stone story sun table throw
    tool train tree walk wall war wash water wind window winter wood work write year
    """
)


class PhraseVectors:
    """A cached function from phrases to vectors.

    `source` is a file of word vectors, a model's folder, or a model's name on the hub. `precision`
    returns the context in which a model runs, such as an autocast.
    """

    def __init__(self, source: str, device: torch.device, precision: Precision) -> None:
        path = Path(source).expanduser()
        self._encoder = (
            WordVectors(path) if path.is_file() else Transformer(source, device, precision)
        )
        self.identity, self.size = self._encoder.identity, self._encoder.size

    def __call__(self, phrases: Sequence[str]) -> Array:
        """Return [phrases, size] in float16: normalise(v - mean), for each unit vector v.

        The mean is that of the unit vectors of `_ORDINARY_WORDS`.
        """
        vectors = self._uncentred(phrases)
        for part in torch.from_numpy(vectors).split(8192):
            part.copy_(torch.nn.functional.normalize(part.float() - self._centre))
        return vectors

    def require_coverage(self, phrases: Callable[[], Sequence[str]]) -> None:
        """Refuse a file of word vectors that knows almost none of the `phrases()`.

        A transformer can embed any phrase, so it is not checked.
        """
        if isinstance(self._encoder, WordVectors):
            self._encoder.require_coverage(phrases())

    def unload(self) -> None:
        """Free the encoder's weights. They are loaded again if a phrase needs them."""
        if isinstance(self._encoder, Transformer):
            self._encoder.unload()

    @cached_property
    def _centre(self) -> torch.Tensor:
        return torch.from_numpy(self._uncentred(sorted(_ORDINARY_WORDS))).float().mean(0)

    def _uncentred(self, phrases: Sequence[str]) -> Array:
        """Return [phrases, size]: the encoder's unit vectors, before the mean is subtracted."""
        file = cache_folder("vectors") / f"{self.identity[:12]}.sqlite"
        row_of_phrase = {phrase: row for row, phrase in enumerate(dict.fromkeys(phrases))}
        vectors = np.empty((len(row_of_phrase), self.size), np.float16)
        try:
            with closing(sqlite3.connect(file, timeout=120)) as cache:
                for phrase, packed in self._through_cache(cache, sorted(row_of_phrase)):
                    vectors[row_of_phrase[phrase]] = np.frombuffer(packed, np.float16)
        except sqlite3.DatabaseError as error:
            remedy = "Free some disk space" if "full" in str(error) else "Delete it"
            raise ModelError(f"The cache {file} is unusable ({error}). {remedy}.") from error
        return (
            vectors
            if len(row_of_phrase) == len(phrases)
            else vectors[[row_of_phrase[one] for one in phrases]]
        )

    def _through_cache(
        self, cache: sqlite3.Connection, phrases: list[str]
    ) -> Iterator[tuple[str, bytes]]:
        """Yield each phrase with its vector's bytes, embedding and storing those not cached."""
        cache.execute("CREATE TABLE IF NOT EXISTS vector (phrase TEXT PRIMARY KEY, packed BLOB)")
        missing: list[str] = []
        for batch in batches(phrases, 900):
            marks = ",".join("?" * len(batch))
            found = dict(cache.execute(f"SELECT * FROM vector WHERE phrase IN ({marks})", batch))
            missing += [phrase for phrase in batch if phrase not in found]
            yield from found.items()
        if len(missing) >= _WORTH_A_NOTE:
            log.info("Embedding %s phrases. They are cached for later runs.", f"{len(missing):,}")
        for texts, vectors in self._encoder.embed(missing) if missing else ():
            unit = torch.nn.functional.normalize(vectors).half().numpy()
            rows = list(zip(texts, map(np.ndarray.tobytes, unit), strict=True))
            with cache:
                cache.executemany("INSERT OR IGNORE INTO vector VALUES (?, ?)", rows)
            yield from rows


def phrase_vectors(source: str) -> PhraseVectors:
    """Open `source` on the CPU, which is enough to embed a few phrases or to read its identity."""
    return PhraseVectors(source, torch.device("cpu"), nullcontext)
