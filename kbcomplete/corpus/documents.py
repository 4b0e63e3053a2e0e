"""Read a corpus, group its captions into documents, and keep them in a temporary SQLite file.

Every file is read and checked at the start, and the text stays on disk rather than in memory.
"""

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

#: A document with more characters than this (about five films' subtitles) is split, because all
#: of a document's mention pairs are built at once.
LONGEST_DOCUMENT = 500_000

_TABLES = """
CREATE TABLE caption (file INTEGER, grouping TEXT, start REAL, packed BLOB);
CREATE TABLE document (
    number INTEGER PRIMARY KEY, id TEXT, first INTEGER, count INTEGER, file INTEGER, hash INTEGER
);
CREATE TABLE sentence (number INTEGER PRIMARY KEY, document INTEGER, text TEXT);
"""
# Documents come in the order in which they first appear. A document's captions are sorted by
# start time if they all have one.
_IN_READING_ORDER = """
SELECT file, grouping, packed FROM caption
WINDOW together AS (PARTITION BY file, grouping)
ORDER BY min(rowid) OVER together,
         CASE WHEN count(start) OVER together = count(*) OVER together THEN start END, rowid
"""
_UNPACK = msgspec.msgpack.Decoder(Caption).decode


class Document(NamedTuple):
    """One unit of counting: the sentences about one video or image, or a caption on its own."""

    id: str
    sentences: list[str]
    #: The index of its first sentence among all of the corpus's sentences.
    first_sentence: int


class Corpus:
    """The documents read from some files, folders or `-` (standard input).

    `text_field` names the field that holds the text, and `id_field` the field that identifies the
    video or image.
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
        # A database without a name is a temporary file that SQLite deletes by itself.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        try:
            self._store.executescript(_TABLES)
            rows = _caption_rows(self.files.values(), Fields(text_field, id_field))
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
        """The sources' names without their folders, as models and runs record them."""
        return list(map(file_name, self.sources))

    def __len__(self) -> int:
        return self._document_count

    def __iter__(self) -> Iterator[Document]:
        return self.documents(range(len(self)))

    def documents(self, numbers: Iterable[int]) -> Iterator[Document]:
        """Yield the documents with these indices."""
        for number in numbers:
            rows = self._store.execute(
                "SELECT id, first, text FROM document JOIN sentence"
                " ON sentence.number BETWEEN first AND first + count - 1"
                " WHERE document.number = ? ORDER BY sentence.number",
                (number,),
            ).fetchall()
            yield Document(rows[0][0], [text for *_, text in rows], rows[0][1])

    def window(self, number: int) -> list[str]:
        """Return the sentence with this index, and the next one if it is in the same document."""
        rows = self._store.execute(
            "SELECT document, text FROM sentence WHERE number IN (?, ?) ORDER BY number",
            (number, number + 1),
        ).fetchall()
        return [text for document, text in rows if document == rows[0][0]]

    def fingerprints(self) -> Iterator[int]:
        """Yield an integer for each document that depends on its text, not on its file or id.

        Identical documents within one file get consecutive integers, so each of them counts.
        """
        rows = self._store.execute(
            "SELECT hash + row_number() OVER (PARTITION BY file, hash ORDER BY number)"
            " FROM document ORDER BY number"
        )
        return (fingerprint for (fingerprint,) in rows)

    def samples(self, size: int) -> Iterator[tuple[str, list[str]]]:
        """Yield each file's name with about `size` sentences, evenly spaced through the file."""
        names = list(self.files.values())
        spans = "SELECT file, min(first), max(first + count) FROM document GROUP BY file"
        for file, first, end in self._store.execute(spans).fetchall():
            numbers = range(first, end, max(1, (end - first) // size))
            yield names[file], [self.window(number)[0] for number in numbers]

    def _group_captions(self) -> str:
        """Turn the stored captions into documents, and return a digest of their text."""
        digest = hashlib.sha256()
        ordered = self._store.execute(_IN_READING_ORDER)
        for (file, _), rows in itertools.groupby(ordered, key=lambda row: row[:2]):
            captions = [_UNPACK(packed) for *_, packed in rows]
            for sentences in _split_long_document(sentences_of(captions)):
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
            ((index, number, text) for index, text in enumerate(sentences, first)),
        )
        self._document_count += 1
        self.sentence_count += len(sentences)


CorpusSource = Corpus | StrPath | Sequence[StrPath]


def as_corpus(source: CorpusSource) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


def _caption_rows(
    files: Iterable[str], fields: Fields
) -> Iterator[tuple[int, str, float | None, bytes]]:
    """Yield a row of the `caption` table for each caption that is not blank."""
    # Rows carry the file's number, because id 1 in one file is unrelated to id 1 in another.
    for number, file in enumerate(files):
        for index, caption in enumerate(read_captions(file, fields)):
            if (
                "".join(caption.text).strip()
                if isinstance(caption.text, list)
                else caption.text.strip()
            ):
                group = f"#{index}" if caption.group is None else f"={caption.group}"
                yield number, group, caption.start, msgspec.msgpack.encode(caption)


def _split_long_document(sentences: list[str]) -> Iterator[list[str]]:
    start, size = 0, 0
    for end, sentence in enumerate(sentences):
        if (size := size + len(sentence)) > LONGEST_DOCUMENT and end > start:
            yield sentences[start:end]
            start, size = end, len(sentence)
    yield sentences[start:]


def _files(sources: list[str]) -> dict[Path, str]:
    """Map each distinct file's real path to its given name, searching folders recursively."""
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
