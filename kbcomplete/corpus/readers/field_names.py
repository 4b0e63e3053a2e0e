"""Which of a row's fields hold the text, the id and the time."""

import functools
import re
from typing import NamedTuple

from kbcomplete.corpus.readers.caption import Fields

#: The first that a row has filled in is its text.
TEXT = ("sentences", "caption", "text")
#: Without those, one of these. Several are ambiguous.
OTHER_TEXT = (
    *("captions", "sentence", "description", "descriptions", "narration", "story", "comment"),
    *("subtitle", "transcript", "transcription", "utterance", "content", "raw", "en_cap"),
)
#: The first that a row has names its video or image.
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
SWAG = ("sent1", "sent2")


class Layout(NamedTuple):
    """Names as a row spells them, the preferred first."""

    texts: list[str]
    ids: list[str]
    #: `id`, which often names the row and not its video.
    row_id: str | None
    starts: list[str]
    ends: list[str]
    duration: str | None
    #: The remaining ones.
    others: list[str]
    is_ambiguous: bool
    is_swag: bool


def plain(name: str) -> str:
    """`Video ID`, `video-id` and `videoId` are one name."""
    return re.sub(r"[\W_]", "", name.lower())


@functools.lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...], chosen: Fields) -> Layout:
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
    return str([name[:60] for name in names[:40]])
