"""A corpus: checked whole, grouped into documents, and kept on disk, not in memory."""

import hashlib
import itertools
import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from kbcomplete.corpus.cues import sentences_of
from kbcomplete.corpus.readers.caption import Caption, Fields
from kbcomplete.corpus.readers.formats import SUFFIXES, format_suffix, read_captions
from kbcomplete.errors import InputError
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import file_name

#: In characters: five films' subtitles. A longer document is cut, as each is paired in one piece.
LONGEST_DOCUMENT = 500_000

_TABLES = """
CREATE TABLE caption (file INTEGER, grouping TEXT, start REAL, packed BLOB);
CREATE TABLE document (
    number INTEGER PRIMARY KEY, id TEXT, first INTEGER, count INTEGER, file INTEGER, hash INTEGER
);
CREATE TABLE sentence (number INTEGER PRIMARY KEY, document INTEGER, text TEXT);
"""
# Documents in the order in which they first appear; their captions by time if all have one.
_IN_READING_ORDER = """
SELECT file, grouping, packed FROM caption
WINDOW together AS (PARTITION BY file, grouping)
ORDER BY min(rowid) OVER together,
         CASE WHEN count(start) OVER together = count(*) OVER together THEN start END, rowid
"""
_UNPACK = msgspec.msgpack.Decoder(Caption).decode


class Document(NamedTuple):
    id: str
    sentences: list[str]
    #: The number of its first sentence in the corpus.
    first_sentence: int


class Corpus:
    """The documents in some files, folders or `-` (standard input).

    `text_field` and `id_field` name the fields that hold the text and the video or image.
    """

    def __init__(
        self,
        sources: StrPath | Sequence[StrPath],
        *,
        text_field: str | None = None,
        id_field: str | None = None,
    ) -> None:
        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        self.sources = [os.fspath(source) for source in given]
        #: Each file's real path, and the name that it was given by.
        self.files = _files(self.sources)
        self.sentence_count = 0
        self._document_count = 0
        # A database without a name is a temporary file that goes with the process.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        try:
            self._store.executescript(_TABLES)
            rows = _rows(self.files.values(), Fields(text_field, id_field))
            self._store.executemany("INSERT INTO caption VALUES (?, ?, ?, ?)", rows)
            self.digest = self._group_captions()
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot keep the corpus in a temporary file ({error}). Free some disk space, or "
                "point TMPDIR at another disk."
            ) from error
        if not self.sentence_count:
            raise InputError(f"There is no text in {', '.join(self.sources) or 'the corpus'}.")

    @property
    def source_names(self) -> list[str]:
        """What models and runs record of the sources: no folders."""
        return list(map(file_name, self.sources))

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

    def samples(self, size: int) -> Iterator[tuple[str, list[str]]]:
        """Each file's name, and about `size` sentences from all over it."""
        names = list(self.files.values())
        spans = "SELECT file, min(first), max(first + count) FROM document GROUP BY file"
        for file, first, end in self._store.execute(spans).fetchall():
            numbers = range(first, end, max(1, (end - first) // size))
            yield names[file], [self.window(number)[0] for number in numbers]

    def _group_captions(self) -> str:
        digest = hashlib.sha256()
        ordered = self._store.execute(_IN_READING_ORDER)
        for (file, _), rows in itertools.groupby(ordered, key=lambda row: row[:2]):
            captions = [_UNPACK(packed) for *_, packed in rows]
            for sentences in _within_limit(sentences_of(captions)):
                self._add(captions[0].document, file, sentences)
                digest.update("\n".join([*sentences, "\n"]).encode())
        self._store.execute("DELETE FROM caption")
        return digest.hexdigest()[:16]

    def _add(self, name: str, file: int, sentences: list[str]) -> None:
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
        self._document_count += 1
        self.sentence_count += len(sentences)


CorpusSource = Corpus | StrPath | Sequence[StrPath]


def as_corpus(source: CorpusSource) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


def _rows(files: Iterable[str], fields: Fields) -> Iterator[tuple[int, str, float | None, bytes]]:
    # Ids are a file's own: 1 in one file has nothing to do with 1 in another.
    for number, file in enumerate(files):
        for place, caption in enumerate(read_captions(file, fields)):
            if (
                "".join(caption.text).strip()
                if isinstance(caption.text, list)
                else caption.text.strip()
            ):
                group = f"#{place}" if caption.group is None else f"={caption.group}"
                yield number, group, caption.start, msgspec.msgpack.encode(caption)


def _within_limit(sentences: list[str]) -> Iterator[list[str]]:
    start, size = 0, 0
    for end, sentence in enumerate(sentences):
        if (size := size + len(sentence)) > LONGEST_DOCUMENT and end > start:
            yield sentences[start:end]
            start, size = end, len(sentence)
    yield sentences[start:]


def _files(sources: list[str]) -> dict[Path, str]:
    """Each file once, with folders opened."""
    files: dict[Path, str] = {}
    for source in sources:
        found = _files_in(Path(source)) if Path(source).is_dir() else [source]
        for file in found:
            files.setdefault(Path(file).resolve(), file)
    return files


def _files_in(folder: Path) -> list[str]:
    found = [
        str(file)
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and format_suffix(file) in SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not found:
        raise InputError(f"The folder {folder} has no file that ends in {', '.join(SUFFIXES)}.")
    return found
