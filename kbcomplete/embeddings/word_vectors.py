"""Embed phrases with a GloVe, fastText or word2vec file, as the mean of their words' vectors."""

import codecs
import hashlib
import itertools
import re
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import torch

from kbcomplete.corpus.words import lemma
from kbcomplete.errors import InputError
from kbcomplete.facts import ENGLISH_PREFIX, concept_uri
from kbcomplete.util.arrays import Array
from kbcomplete.util.files import digest, read_blocks, read_lines, replacing
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.sequences import batches

_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_LEAST_COVERAGE = 0.05
_HEADER = re.compile(rb"(\d+) (\d+)")


class WordVectors:
    """A file of word vectors, which is checked and copied into an SQLite cache on first use."""

    def __init__(self, path: Path) -> None:
        self._path, self.identity = path, digest(path)
        self._file = cache_folder("vectors") / f"{self.identity[:12]}.words.sqlite"
        if not self._file.exists():
            try:
                self._copy(path)
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"Cannot copy {path} into {self._file.parent}: {error}."
                ) from error
        with closing(sqlite3.connect(self._file)) as words:
            self.size: int = words.execute("SELECT length(packed) / 4 FROM word").fetchone()[0]
            by_uri = "SELECT 1 FROM word WHERE text > ? AND text < ?"
            if words.execute(by_uri, (b"/c/en/", b"/c/en0")).fetchone():
                # A file keyed by ConceptNet URIs gets another identity, because a cache written
                # by release 0.1.0 holds random vectors for it under the file's own digest.
                self.identity = hashlib.sha256(f"{self.identity} by URI".encode()).hexdigest()

    def require_coverage(self, phrases: Sequence[str]) -> None:
        """Refuse a file that knows almost none of `phrases`, which would all get random vectors."""
        with closing(sqlite3.connect(self._file)) as words:
            covered = sum(_mean_vector(words, phrase) is not None for phrase in phrases)
            first = words.execute("SELECT text FROM word ORDER BY rowid LIMIT 3").fetchall()
        if covered < _LEAST_COVERAGE * len(phrases):
            keys = ", ".join(key.decode(errors="replace") for (key,) in first)
            raise InputError(
                f"{self._path} has vectors for only {covered:,} of {len(phrases):,} common words "
                f"and phrases here. Its first keys are {keys}. Keys must be English words, such as "
                "dog and hot_dog, or ConceptNet's, such as /c/en/dog."
            )

    def _copy(self, path: Path) -> None:
        with replacing(self._file) as scratch, closing(sqlite3.connect(scratch)) as words:
            words.execute("CREATE TABLE word (text BLOB PRIMARY KEY, packed BLOB)")
            rows = ((word, vector.tobytes()) for word, vector in read_word_vectors(path))
            words.executemany("INSERT OR IGNORE INTO word VALUES (?, ?)", rows)
            words.commit()

    def embed(self, phrases: list[str]) -> Iterator[tuple[Sequence[str], torch.Tensor]]:
        """Yield batches of phrases with their vectors, [batch, size]."""
        with closing(sqlite3.connect(self._file)) as words:
            for batch in batches(phrases):
                yield (
                    batch,
                    torch.from_numpy(np.stack([self._vector_of(words, one) for one in batch])),
                )

    def _vector_of(self, words: sqlite3.Connection, phrase: str) -> Array:
        if (vector := _mean_vector(words, phrase)) is not None:
            return vector
        # An unknown phrase gets a random vector seeded by its text, so that they do not all match.
        random = np.random.default_rng(zlib.crc32(phrase.encode()))
        return random.standard_normal(self.size, np.float32)


def _mean_vector(words: sqlite3.Connection, phrase: str) -> Array | None:
    """Return the phrase's own entry, or else the mean of its known words, or else None."""

    def stored(word: str) -> Array | None:
        for key in (
            word,
            ENGLISH_PREFIX + word,
            word.title(),
            lemma(word),
            concept_uri(lemma(word)),
        ):
            query = "SELECT packed FROM word WHERE text = ?"
            if row := words.execute(query, (key.encode(),)).fetchone():
                return np.frombuffer(row[0], np.float32)
        return None

    for parts in ([phrase.replace(" ", "_")], phrase.split(" ")):
        if found := [vector for vector in map(stored, parts) if vector is not None]:
            return np.asarray(np.mean(found, axis=0))
    return None


def read_word_vectors(path: Path) -> Iterator[tuple[bytes, Array]]:
    """Yield each word of a file with its vector. Words stay bytes, since some are not UTF-8.

    A file with `.bin` among its suffixes is read as word2vec's binary format, and any other as
    text.
    """
    rows = _binary_rows(path) if ".bin" in path.suffixes else _text_rows(path)
    count = 0
    for count, (word, vector) in enumerate(rows, 1):
        if not np.isfinite(vector).all():
            raise InputError(f"{path}: vector {count} holds a value that is no finite number.")
        yield word, vector
    if not count:
        raise InputError(f"There are no word vectors in {path}.")


def _text_rows(path: Path) -> Iterator[tuple[bytes, Array]]:
    promised, size, count = None, 0, 0
    for number, raw in enumerate(read_lines(path, str(path)), 1):
        line = raw.removeprefix(codecs.BOM_UTF8).strip(b" \t")
        if not size and (header := _HEADER.fullmatch(line)):
            promised, size = map(int, header.groups())
        elif line:
            # The line is split from the right, since a few of GloVe's words hold spaces.
            word, *values = line.rsplit(None, size or -1)
            size = size or len(values)
            try:
                vector = np.array(values, np.float32).reshape(max(size, 1))
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: expected a word and {size or 'its'} numbers, as in "
                    "a GloVe, fastText .vec or word2vec file."
                ) from error
            count += 1
            yield word, vector
    if promised is not None and count < promised:
        raise InputError(f"{path} is truncated: it has {count:,} of {promised:,} vectors.")


def _binary_rows(path: Path) -> Iterator[tuple[bytes, Array]]:
    blocks = read_blocks(path, str(path))
    first, _, unread = next(blocks, b"").partition(b"\n")
    if first.startswith(_FASTTEXT_MODEL):
        raise InputError(f"{path} is a whole fastText model. Give its .vec file.")
    if not (header := _HEADER.fullmatch(first.strip())):
        raise InputError(f"{path} does not start as a binary word2vec file does.")
    missing, size = map(int, header.groups())
    entry = re.compile(rb"\n?([^ ]*) (.{%d})" % (4 * size), re.DOTALL)
    for block in itertools.chain([b""], blocks):
        unread, start = unread + block, 0
        while missing and (match := entry.match(unread, start)):
            yield match[1], np.frombuffer(match[2], "<f4")
            start, missing = match.end(), missing - 1
        unread = unread[start:]
    if missing:
        raise InputError(f"{path} is truncated: its last {missing:,} vectors are missing.")
