"""Read a corpus, group its captions into documents, and keep them in a temporary SQLite file.

Every file is read and checked at the start, and the text stays on disk rather than in memory.
"""

import hashlib
import itertools
import os
import re
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from kbcomplete.corpus.cues import Timed, sentences_of
from kbcomplete.corpus.folders import CorpusFile, files_in, say_what_is_passed_over
from kbcomplete.corpus.readers.caption import Caption, Fields, NoCaptions, Source
from kbcomplete.corpus.readers.formats import read_captions
from kbcomplete.errors import InputError
from kbcomplete.facts import EvidenceSource
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import file_name
from kbcomplete.util.progress import log

if TYPE_CHECKING:
    from kbcomplete.util.arrays import Indices

#: A document with more characters than this (about five films' subtitles) is split, because all
#: of a document's mention pairs are built at once.
LONGEST_DOCUMENT = 500_000

_TABLES = """
CREATE TABLE caption (file INTEGER, grouping TEXT, start REAL, packed BLOB);
CREATE TABLE document (
    number INTEGER PRIMARY KEY, id TEXT, first INTEGER, count INTEGER, file INTEGER, hash INTEGER
);
CREATE TABLE sentence (
    number INTEGER PRIMARY KEY, document INTEGER, text TEXT, start REAL, stop REAL
);
"""
# Documents come in the order in which they first appear. A document's captions are sorted by
# start time if they all have one.
_IN_READING_ORDER = """
SELECT file, grouping, packed FROM caption
WINDOW together AS (PARTITION BY file, grouping)
ORDER BY min(rowid) OVER together,
         CASE WHEN count(start) OVER together = count(*) OVER together THEN start END, rowid
"""
_INSERT_CAPTION = "INSERT INTO caption VALUES (?, ?, ?, ?)"
_NO_LETTERS = re.compile(r"\\N|[\W\d_]")
_UNPACK = msgspec.msgpack.Decoder(Caption).decode


class Document(NamedTuple):
    """One unit of counting: the sentences about one video or image, or a caption on its own."""

    id: str
    sentences: list[str]
    #: The index of its first sentence among all of the corpus's sentences.
    first_sentence: int


class Passage(NamedTuple):
    """One sentence of a corpus or two consecutive ones, by the index of the first."""

    first: int
    sentences: int


class Corpus:
    """The documents read from some files, folders or `-` (standard input).

    `text_field` names the field or fields that hold the text, and `id_field` the field that
    identifies the video or image. A row that cannot be read is an error, unless `skip_bad_rows`.
    """

    def __init__(
        self,
        sources: StrPath | Sequence[StrPath],
        *,
        text_field: str | Sequence[str] | None = None,
        id_field: str | None = None,
        skip_bad_rows: bool = False,
    ) -> None:
        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        self.sources = [os.fspath(source) for source in given]
        #: The files of the given folders that are not read, each with the reason.
        self.passed_over: dict[str, str] = {}
        files = _files(self.sources, self.passed_over)
        #: Each file's real path, and the name that it was given by.
        self.files = {real: file.path for real, file in files.items()}
        self._file_names = [_shown_name(file, self.sources) for file in files.values()]
        #: How many rows `skip_bad_rows` left out.
        self.skipped_rows = 0
        texts = [text_field] if isinstance(text_field, str) else text_field or ()
        fields = Fields(tuple(filter(None, texts)), id_field)
        self.sentence_count = 0
        self._document_count = 0
        # A database without a name is a temporary file that SQLite deletes by itself.
        self._store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._store.close)
        try:
            self._store.executescript(_TABLES)
            self._store_captions(files.values(), fields, skip_bad_rows)
            self.digest = self._group_captions()
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot keep the corpus in a temporary file ({error}). Free some disk space, or "
                "point TMPDIR at another disk."
            ) from error
        say_what_is_passed_over(self.passed_over)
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

    def quote(self, passage: Passage) -> tuple[str, EvidenceSource]:
        """Return a passage's text, and where it comes from."""
        rows = self._store.execute(
            "SELECT text, file, id, start, stop FROM sentence"
            " JOIN document ON document.number = sentence.document"
            " WHERE sentence.number BETWEEN ? AND ? ORDER BY sentence.number",
            (passage.first, passage.first + passage.sentences - 1),
        ).fetchall()
        _, file, document, start, _ = rows[0]
        source = EvidenceSource(self._file_names[file], document, start, rows[-1][-1])
        return " ".join(text for text, *_ in rows), source

    @cached_property
    def document_of(self) -> "Indices":
        """An array with the index of each sentence's document."""
        import numpy as np

        counts = self._store.execute("SELECT count FROM document ORDER BY number").fetchall()
        return np.repeat(np.arange(len(self)), np.ravel(counts))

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

    def _store_captions(self, files: Iterable[CorpusFile], fields: Fields, skip: bool) -> None:
        """Store each file's captions, passing over a folder's copies and files without any."""
        first_refusal, originals, stored = None, set(), 0
        for number, file in enumerate(files):
            source = Source(file.path, fields, skip, file.may_be_sidecar)
            try:
                rows = _caption_rows(number, read_captions(source))
                count = self._store.executemany(_INSERT_CAPTION, rows).rowcount
            except NoCaptions as error:
                if not file.is_found:
                    raise
                first_refusal = first_refusal or error
                self.passed_over[file.path] = (
                    "kbc finds no captions there (`kbc inspect FILE` says why)"
                )
                continue
            if file.shared_stem and count:
                if (content := (file.shared_stem, self._digest_of_letters(stored))) in originals:
                    self._store.execute("DELETE FROM caption WHERE rowid > ?", (stored,))
                    self.passed_over[file.path] = "a file of the same name has the same captions"
                    continue
                originals.add(content)
            stored += count
            self.skipped_rows += source.skipped_rows
            if source.skipped_rows:
                log.warning(
                    "%s: skipped %s bad row%s. The first is %s",
                    *(source.label, f"{source.skipped_rows:,}", "s" * (source.skipped_rows > 1)),
                    source.first_bad_row,
                )
        if first_refusal and not stored:
            raise first_refusal

    def _digest_of_letters(self, after: int) -> bytes:
        """Digest the letters of the captions after the first `after`, however they are divided."""
        digest = hashlib.blake2b()
        query = "SELECT packed FROM caption WHERE rowid > ? ORDER BY rowid"
        for (packed,) in self._store.execute(query, (after,)):
            digest.update(_NO_LETTERS.sub("", " ".join(_UNPACK(packed).texts)).encode())
        return digest.digest()

    def _group_captions(self) -> str:
        """Turn the stored captions into documents, and return a digest of their text."""
        digest = hashlib.sha256()
        ordered = self._store.execute(_IN_READING_ORDER)
        for (file, _), rows in itertools.groupby(ordered, key=lambda row: row[:2]):
            captions = [_UNPACK(packed) for *_, packed in rows]
            for sentences in _split_long_document(sentences_of(captions)):
                self._add(captions[0].document, file, sentences)
                digest.update("\n".join([*(one.text for one in sentences), "\n"]).encode())
        self._store.execute("DELETE FROM caption")
        return digest.hexdigest()[:16]

    def _add(self, name: str, file: int, sentences: list[Timed]) -> None:
        number, first = self._document_count, self.sentence_count
        text = " ".join(one.text for one in sentences)
        hashed = hashlib.blake2b(text.encode(), digest_size=8).digest()
        self._store.execute(
            "INSERT INTO document VALUES (?, ?, ?, ?, ?, ?)",
            (number, name, first, len(sentences), file, int.from_bytes(hashed) >> 2),
        )
        self._store.executemany(
            "INSERT INTO sentence VALUES (?, ?, ?, ?, ?)",
            ((index, number, *one) for index, one in enumerate(sentences, first)),
        )
        self._document_count += 1
        self.sentence_count += len(sentences)


CorpusSource = Corpus | StrPath | Sequence[StrPath]


def as_corpus(source: CorpusSource) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


def _caption_rows(
    file: int, captions: Iterable[Caption]
) -> Iterator[tuple[int, str, float | None, bytes]]:
    """Yield a row of the `caption` table for each caption that is not blank."""
    # Rows carry the file's number, because id 1 in one file is unrelated to id 1 in another.
    for index, caption in enumerate(captions):
        if "".join(caption.texts).strip():
            group = f"#{index}" if caption.group is None else f"={caption.group}"
            yield file, group, caption.start, msgspec.msgpack.encode(caption)


def _split_long_document(sentences: list[Timed]) -> Iterator[list[Timed]]:
    start, size = 0, 0
    for end, sentence in enumerate(sentences):
        if (size := size + len(sentence.text)) > LONGEST_DOCUMENT and end > start:
            yield sentences[start:end]
            start, size = end, len(sentence.text)
    if sentences:
        yield sentences[start:]


def _shown_name(file: CorpusFile, sources: list[str]) -> str:
    """Name a file without the folders above its source, which would tell where the user works."""
    path = Path(file.path)
    folder = next((one for one in sources if file.is_found and path.is_relative_to(one)), None)
    return "/".join(map(file_name, path.relative_to(folder).parts if folder else [file.path]))


def _files(sources: list[str], passed_over: dict[str, str]) -> dict[Path, CorpusFile]:
    """Map each distinct file's real path to the file as given, searching folders recursively."""
    files: dict[Path, CorpusFile] = {}
    for source in sources:
        is_folder = Path(source).is_dir()
        for file in files_in(Path(source), passed_over) if is_folder else [CorpusFile(source)]:
            files.setdefault(Path(file.path).resolve(), file)
    return files
