"""A corpus: checked whole, grouped into documents, and kept on disk, not in memory."""

import hashlib
import itertools
import json
import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.places import StrPath
from kbcomplete.text.readers import JSON_SUFFIXES, TEXT_SUFFIXES, format_suffix, read_captions

_TABLES = """
CREATE TABLE caption (file INTEGER, grouping TEXT, document TEXT, start REAL, sentences TEXT);
CREATE TABLE document (
    number INTEGER PRIMARY KEY, id TEXT, first INTEGER, count INTEGER, file INTEGER, hash INTEGER
);
CREATE TABLE sentence (number INTEGER PRIMARY KEY, document INTEGER, text TEXT);
"""
# Documents in the order in which they first appear; their captions by time if all have one.
_IN_READING_ORDER = """
SELECT file, grouping, document, sentences FROM caption
WINDOW together AS (PARTITION BY file, grouping)
ORDER BY min(rowid) OVER together,
         CASE WHEN count(start) OVER together = count(*) OVER together THEN start END, rowid
"""


class Document(NamedTuple):
    id: str
    sentences: list[str]
    #: The number of its first sentence in the corpus.
    first_sentence: int


class Corpus:
    """The documents in some files, folders or `-` (standard input)."""

    def __init__(self, sources: StrPath | Sequence[StrPath]) -> None:
        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        self.sources = [os.fspath(source) for source in given]
        #: Each file's real path, and the name that it was given by.
        self.files = _files(self.sources)
        self.sentence_count = 0
        self._document_count = 0
        # A database without a name is a temporary file that goes with the process.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        self._store.executescript(_TABLES)
        self._store.executemany(
            "INSERT INTO caption VALUES (?, ?, ?, ?, ?)", _rows(self.files.values())
        )
        self.digest = self._group_captions()
        if not self.sentence_count:
            raise InputError(f"There is no text in {', '.join(self.sources) or 'the corpus'}.")

    @property
    def source_names(self) -> list[str]:
        """What models and runs record of the sources: no folders."""
        return [Path(source).name for source in self.sources]

    def __len__(self) -> int:
        return self._document_count

    def __iter__(self) -> Iterator[Document]:
        return self.documents(range(len(self)))

    def documents(self, numbers: Iterable[int]) -> Iterator[Document]:
        for number in numbers:
            rows = self._store.execute(
                "SELECT id, first, text FROM document JOIN sentence"
                " ON sentence.number BETWEEN first AND first + count - 1"
                " WHERE document.number = ? ORDER BY sentence.number",
                (number,),
            ).fetchall()
            yield Document(rows[0][0], [text for *_, text in rows], rows[0][1])

    def window(self, number: int) -> list[str]:
        """A sentence, and the next one if its document goes on."""
        rows = self._store.execute(
            "SELECT document, text FROM sentence WHERE number IN (?, ?) ORDER BY number",
            (number, number + 1),
        ).fetchall()
        return [text for document, text in rows if document == rows[0][0]]

    def fingerprints(self) -> Iterator[int]:
        """A number a document, the same in whatever file or under whatever id its text comes.

        Documents that read the same within one file are told apart by their order.
        """
        rows = self._store.execute(
            "SELECT hash + row_number() OVER (PARTITION BY file, hash ORDER BY number)"
            " FROM document ORDER BY number"
        )
        return (fingerprint for (fingerprint,) in rows)

    def _group_captions(self) -> str:
        digest = hashlib.sha256()
        ordered = self._store.execute(_IN_READING_ORDER)
        for (file, _, name), captions in itertools.groupby(ordered, key=lambda row: row[:3]):
            sentences = [text for *_, packed in captions for text in json.loads(packed)]
            number, first = self._document_count, self.sentence_count
            hashed = hashlib.blake2b(" ".join(sentences).encode(), digest_size=8).digest()
            self._store.execute(
                "INSERT INTO document VALUES (?, ?, ?, ?, ?, ?)",
                (number, name, first, len(sentences), file, int.from_bytes(hashed) >> 2),
            )
            self._store.executemany(
                "INSERT INTO sentence VALUES (?, ?, ?)",
                ((place, number, text) for place, text in enumerate(sentences, first)),
            )
            digest.update("\n".join([*sentences, "\n"]).encode())
            self._document_count += 1
            self.sentence_count += len(sentences)
        self._store.execute("DELETE FROM caption")
        return digest.hexdigest()[:16]


CorpusSource = Corpus | StrPath | Sequence[StrPath]


def as_corpus(source: CorpusSource) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


def _rows(files: Iterable[str]) -> Iterator[tuple[int, str, str, float | None, str]]:
    for file_number, file in enumerate(files):
        for place, caption in enumerate(read_captions(file)):
            if caption.sentences:
                # Ids are a file's own: 1 in one file has nothing to do with 1 in another.
                group = f"={caption.document}" if caption.grouped else f"#{place}"
                packed = json.dumps(caption.sentences)
                yield file_number, group, caption.document, caption.start, packed


def _files(sources: list[str]) -> dict[Path, str]:
    """Each file once, with folders opened."""
    files: dict[Path, str] = {}
    for source in sources:
        found = _files_in(Path(source)) if Path(source).is_dir() else [source]
        for file in found:
            files.setdefault(Path(file).resolve(), file)
    return files


def _files_in(folder: Path) -> list[str]:
    suffixes = JSON_SUFFIXES + TEXT_SUFFIXES
    found = [
        str(file)
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and format_suffix(file) in suffixes
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"The folder {folder} has no file that ends in {', '.join(suffixes)}.")
    return found
