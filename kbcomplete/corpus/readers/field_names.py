"""Recognise by their names which of a row's fields hold the text, the id and the times."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from kbcomplete.corpus.readers.caption import Fields, Kind

#: A row's text is in the first of these fields that is filled in.
TEXT = ("sentences", "caption", "text")
#: These are tried if a row has no field of `TEXT`. A row with several of them is ambiguous.
OTHER_TEXT = (
    *("captions", "sentence", "description", "descriptions", "narration", "story", "comment"),
    *("subtitle", "transcript", "transcription", "utterance", "content", "raw", "en_cap"),
)
#: These are tried last, because rows with a caption often have one of them too.
_RARE_TEXT = (
    "texts",
    "phrase",
    "narrations",
    "subtitles",
    "response",
    "completion",
    "assistant",
    "narration_text",
)
_DESCRIPTIONS = (
    "sentences",
    "narrationtext",
    "description",
    "descriptions",
    "narration",
    "narrations",
    "phrase",
)
_TRANSCRIPTS = ("subtitle", "subtitles", "transcript", "transcription", "utterance")
#: A text with a number, such as `sentence1`, `caption_2` or `InputSentence3`.
_NUMBERED_TEXT = re.compile(r"((?:input)?sentence|sent|caption|cap|description|text)(\d{1,3})")
#: The first of these fields that is filled in identifies the row's video or image.
IDS = (
    *("video_id", "video", "video_name", "video_path", "vid", "clip_id", "youtube_id", "story_id"),
    *("image_id", "img_id", "image", "image_name", "image_path", "photo_flickr_id", "file_name"),
    *("document_id", "doc_id"),
    *map(
        "_".join,
        itertools.product(
            ("video", "vid", "clip", "yt", "image", "img", "photo"),
            ("id", "uid", "name", "path", "file", "filename"),
        ),
    ),
)
#: A URL is the weakest id, because data sets give one URL to several clips.
_URLS = ("video_url", "image_url")
_PHOTO_ORDER = "worker_arranged_photo_order"
STARTS = (
    *("start", "start_time", "timestamp", "time", "start_timestamp", "start_sec", "begin"),
    *(
        "segment",
        "ts",
        "timestamp_sec",
        "start_ms",
        "starts",
        "start_times",
        "timestamps",
        "times",
        _PHOTO_ORDER,
    ),
)
ENDS = ("end", "end_time", "stop_timestamp", "end_sec", "stop", "end_ms", "ends", "end_times")
_DURATIONS = ("duration", "dur", "durations")
#: These two fields mark a row of the SWAG data set.
SWAG = ("sent1", "sent2")
#: In a chat, the messages from these roles are not answers.
_PROMPTERS = ("system", "developer", "user", "human", "tool", "function", "observation")


class Layout(NamedTuple):
    """The roles of a row's fields. Lists hold the names as the row spells them, preferred first."""

    texts: list[str]
    ids: list[str]
    urls: list[str]
    #: The field `id`, which is kept apart because it often identifies the row and not its video.
    row_ids: list[str]
    starts: list[str]
    ends: list[str]
    durations: list[str]
    #: The field that says who wrote a chat's message.
    role: str | None
    #: The fields that have none of these roles.
    others: list[str]
    kind: Kind
    #: Whether all of `texts` are read, and not only the first that is filled in.
    is_wide: bool
    is_ambiguous: bool
    is_swag: bool

    def is_prompt(self, fields: Mapping[str, Any]) -> bool:
        return self.role is not None and plain(str(fields[self.role])[:40]) in _PROMPTERS


@functools.lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Normalise a field's name, so that `Video ID`, `video-id` and `videoId` are equal."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower())


@functools.lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...], chosen: Fields) -> Layout:
    """Assign roles to the fields with these `names`. The user's `chosen` names take priority."""
    spelled = {plain(name): name for name in reversed(names)}

    def among(*wanted: str) -> list[str]:
        return [spelled[name] for name in dict.fromkeys(map(plain, wanted)) if name in spelled]

    def given(*wanted: str) -> list[str]:
        found = [name if name in names else spelled.get(plain(name)) for name in wanted]
        return [] if None in found else list(dict.fromkeys(filter(None, found)))

    role = next(iter(among("role", "from")), None)
    is_swag = not chosen.texts and set(SWAG) <= set(names) and "sent3" not in names
    is_wide = is_ambiguous = False
    if chosen.texts or is_swag:
        texts, is_wide = given(*chosen.texts or SWAG[:1]), len(chosen.texts) > 1
    elif (numbered := _numbered_texts(spelled)) and set(among(*TEXT)) <= set(numbered):
        texts, is_wide = numbered, True
    elif not (texts := among(*TEXT)):
        texts = among(*OTHER_TEXT) or among(*_RARE_TEXT) or (among("value") if role else [])
        is_ambiguous = len(texts) > 1
    ids, urls, row_ids = (
        (given(chosen.id), [], []) if chosen.id else (among(*IDS), among(*_URLS), among("id"))
    )
    roles = (texts, ids, urls, row_ids, among(*STARTS), among(*ENDS), among(*_DURATIONS))
    used = set(itertools.chain(*roles))
    others = [name for name in names if name not in used]
    text = plain(texts[0]) if texts else ""
    kind = Kind.TRANSCRIPT if text in _TRANSCRIPTS else Kind.UNKNOWN
    if text in _DESCRIPTIONS or among(_PHOTO_ORDER):
        kind = Kind.DESCRIPTION
    return Layout(*roles, role, others, kind, is_wide, is_ambiguous, is_swag)


def _numbered_texts(spelled: dict[str, str]) -> list[str]:
    """Return fields such as `caption`, `caption_2` and `caption_3` in order, if there are several.

    `spelled` maps each field's plain name to its own.
    """
    found = [one for one in map(_NUMBERED_TEXT.fullmatch, spelled) if one]
    stem = found[0][1] if found else ""
    ordered = sorted((int(one[2]), one[0]) for one in found if one[1] == stem)
    names = [spelled[name] for name in (stem, *(name for _, name in ordered)) if name in spelled]
    return names if found and len(names) > 1 else []


def listed(names: Iterable[str]) -> str:
    """Format field names for an error message, shortening a long list and long names."""
    return str([name[:60] for name in itertools.islice(names, 40)])


def wanted_text(chosen: Fields) -> str:
    """Name the text that was looked for, for an error message that says it is missing."""
    return " and ".join(map(repr, chosen.texts)) or "text"
