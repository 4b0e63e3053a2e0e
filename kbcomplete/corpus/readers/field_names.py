"""Recognise by their names which of a row's fields hold the text, the id and the times."""

import functools
import re
from typing import NamedTuple

from kbcomplete.corpus.readers.caption import Fields

#: A row's text is in the first of these fields that is filled in.
TEXT = ("sentences", "caption", "text")
#: These are tried if a row has no field of `TEXT`. A row with several of them is ambiguous.
OTHER_TEXT = (
    *("captions", "sentence", "description", "descriptions", "narration", "story", "comment"),
    *("subtitle", "transcript", "transcription", "utterance", "content", "raw", "en_cap"),
)
#: The first of these fields that is filled in identifies the row's video or image.
IDS = (
    *("video_id", "video", "video_name", "video_path", "vid", "clip_id", "youtube_id", "story_id"),
    *("image_id", "img_id", "image", "image_name", "image_path", "photo_flickr_id", "file_name"),
    *("document_id", "doc_id", "video_url", "image_url"),
)
STARTS = (
    *("start", "start_time", "timestamp", "time", "start_timestamp", "start_sec", "begin"),
    *("segment", "worker_arranged_photo_order"),
)
ENDS = ("end", "end_time", "stop_timestamp", "end_sec", "stop")
#: These two fields mark a row of the SWAG data set.
SWAG = ("sent1", "sent2")


class Layout(NamedTuple):
    """The roles of a row's fields. Lists hold the names as the row spells them, preferred first."""

    texts: list[str]
    ids: list[str]
    #: The field `id`, which is kept apart because it often identifies the row and not its video.
    row_id: str | None
    starts: list[str]
    ends: list[str]
    duration: str | None
    #: The fields that have none of these roles.
    others: list[str]
    is_ambiguous: bool
    is_swag: bool


def plain(name: str) -> str:
    """Normalise a field's name, so that `Video ID`, `video-id` and `videoId` are equal."""
    return re.sub(r"[\W_]", "", name.lower())


@functools.lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...], chosen: Fields) -> Layout:
    """Assign roles to the fields with these `names`. The user's `chosen` names take priority."""
    spelled = {plain(name): name for name in reversed(names)}

    def among(*wanted: str) -> list[str]:
        return [spelled[plain(name)] for name in wanted if plain(name) in spelled]

    def given(name: str) -> list[str]:
        return [name] if name in names else among(name)

    is_swag = not chosen.text and set(SWAG) <= set(names)
    usual = [SWAG[0]] if is_swag else among(*TEXT)
    texts = given(chosen.text) if chosen.text else usual or among(*OTHER_TEXT)
    ids = given(chosen.id) if chosen.id else among(*IDS)
    row_id, duration = (next(iter(among(name)), None) for name in ("id", "duration"))
    starts, ends = among(*STARTS), among(*ENDS)
    used = {*texts, *ids, row_id, duration, *starts, *ends}
    others = [name for name in names if name not in used]
    is_ambiguous = not usual and len(texts) > 1
    row_id = None if chosen.id else row_id
    return Layout(texts, ids, row_id, starts, ends, duration, others, is_ambiguous, is_swag)


def listed(names: tuple[str, ...]) -> str:
    """Format field names for an error message, shortening a long list and long names."""
    return str([name[:60] for name in names[:40]])
