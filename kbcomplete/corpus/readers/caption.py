"""Define the types that all readers share: a caption, the file being read, and its errors."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from kbcomplete.errors import InputError


class Kind(enum.IntEnum):
    """What a file's layout says about its text, which decides whether it is cleaned and joined."""

    #: Written about a video or image, and never joined.
    DESCRIPTION = 0
    #: Either of the others. Its pace and content decide.
    UNKNOWN = 1
    #: Subtitles or a transcript, which may hold markup and may break in mid-sentence.
    TRANSCRIPT = 2


class Caption(NamedTuple):
    """A piece of text from a file, with its document and, if known, its times."""

    #: The id of its document.
    document: str
    #: Captions of one file with the same group form one document. With None, the caption is a
    #: document by itself. A constant makes the whole file one document.
    group: str | None
    #: One text, or several that never share a sentence.
    texts: list[str]
    #: The times are in seconds, or in milliseconds where the file has those as bare numbers.
    start: float | None = None
    end: float | None = None
    kind: Kind = Kind.UNKNOWN


class Fields(NamedTuple):
    """The fields that the user named for the text and the id. Without any, usual names apply."""

    texts: tuple[str, ...] = ()
    id: str | None = None


class Malformed(InputError):
    """An error at some line or position of a file. `read_captions` adds the file's name."""

    def __init__(self, location: int | str, cause: str) -> None:
        super().__init__(
            f"{f'line {location}' if isinstance(location, int) else location}: {cause}"
        )


class NoCaptions(Malformed):
    """The file holds something other than captions. In a folder, such a file is passed over."""


@dataclass
class Source:
    """A file that is being read, with the user's options and a count of the rows left out."""

    #: The path, or `-` for standard input.
    path: str
    fields: Fields
    skip_bad_rows: bool = False
    #: Whether the file may be one of a folder's caption files, of which each image has its own.
    may_be_sidecar: bool = False
    skipped_rows: int = 0
    first_bad_row: Malformed | None = None

    @property
    def label(self) -> str:
        return "standard input" if self.path == "-" else self.path

    def reject(self, error: Malformed) -> None:
        """Count a bad row if such rows are to be skipped, and otherwise raise its error."""
        if not self.skip_bad_rows:
            if not isinstance(error, NoCaptions):
                error.args = (f"{error} --skip-bad-rows leaves such rows out.",)
            raise error
        self.skipped_rows += 1
        self.first_bad_row = self.first_bad_row or error
