"""Define the types that all readers share: a caption, the user's field names, and a parse error."""

from typing import NamedTuple

from kbcomplete.errors import InputError


class Caption(NamedTuple):
    """A piece of text from a file, with its document and, if known, its times in seconds."""

    #: The id of its document.
    document: str
    #: Captions of one file with the same group form one document. With None, the caption is a
    #: document by itself. A constant makes the whole file one document.
    group: str | None
    #: Running text, or sentences as their author divided them.
    text: str | list[str]
    start: float | None = None
    end: float | None = None
    #: Whether it is a piece of continuous speech, which may start or end in mid-sentence.
    is_cue: bool = False


class Fields(NamedTuple):
    """The fields that the user named for the text and the id. None means the usual names."""

    text: str | None = None
    id: str | None = None


class Malformed(InputError):
    """An error at some line or position of a file. `read_captions` adds the file's name."""

    def __init__(self, location: int | str, cause: str) -> None:
        super().__init__(
            f"{f'line {location}' if isinstance(location, int) else location}: {cause}"
        )
