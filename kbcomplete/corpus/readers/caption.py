"""What every reader yields."""

from typing import NamedTuple

from kbcomplete.errors import InputError


class Caption(NamedTuple):
    #: The id of its document.
    document: str
    #: Captions of one file with the same group form one document. None stands alone.
    group: str | None
    #: Running text, or sentences as their author divided them.
    text: str | list[str]
    start: float | None = None
    end: float | None = None
    #: Whether it is cut from continuous speech, wherever a line was full.
    is_cue: bool = False


class Fields(NamedTuple):
    """The user's choice of fields. None leaves it to the usual names."""

    text: str | None = None
    id: str | None = None


class Malformed(InputError):
    """Its message lacks the file's name."""

    def __init__(self, place: int | str, cause: str) -> None:
        super().__init__(f"{f'line {place}' if isinstance(place, int) else place}: {cause}")
