"""The captions in a file: JSON Lines or plain text."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.files import read_lines
from kbcomplete.text.sentences import as_sentences, split_sentences

TEXT_FIELDS = ("sentences", "caption", "text")
#: The first that a row has names its video or image. `id` is last, as it often names the row.
ID_FIELDS = (
    *("video_id", "videoid", "video", "video_name", "video_path", "vid", "clip_id", "story_id"),
    *("image_id", "imageid", "img_id", "image", "image_name", "image_path", "file_name"),
    *("filename", "id"),
)
TIME_FIELDS = ("start", "start_time", "timestamp", "time")

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TEXT_SUFFIXES = (".txt", ".text")
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
#: Read as plain text, these would yield their markup as captions.
_OTHER_FORMATS = (".srt", ".vtt", ".csv", ".tsv", ".parquet", ".xml", ".html", ".xlsx", ".docx")
_JSON_START = re.compile(r'(\[\s*)?\{\s*("|$)|\[$')
_FORMATS = 'kbc reads JSON Lines (an object a line, with "sentences", "caption" or "text") and text'


class Caption(NamedTuple):
    document: str
    #: Whether other captions with this `document` belong to it.
    grouped: bool
    start: float | None
    sentences: list[str]


def format_suffix(path: Path) -> str:
    name = path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path
    return name.suffix.lower()


def read_captions(source: str) -> Iterator[Caption]:
    label = "standard input" if source == "-" else source
    suffix = format_suffix(Path(source))
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{label} is a {suffix} file. {_FORMATS}: convert it to one of these.")
    lines = _text_lines(source, label)
    first = next(lines, None)
    if first is None:
        return
    is_json = suffix in JSON_SUFFIXES or _JSON_START.match(first[1])
    for number, line in itertools.chain([first], lines):
        if not is_json:
            yield Caption(str(number), False, None, split_sentences(line))
            continue
        try:
            yield _json_caption(json.loads(line), number)
        except (ValueError, RecursionError) as error:
            cause = f"not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
            raise InputError(f"{label}, line {number}: {cause}. {_FORMATS}.") from error


def _text_lines(source: str, label: str) -> Iterator[tuple[int, str]]:
    for number, raw in enumerate(read_lines(source, label), 1):
        try:
            line = raw.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            line = "\0"
        if "\0" in line:
            raise InputError(f"{label}, line {number}: not UTF-8 text. Save the file as UTF-8.")
        if line:
            yield number, line


def _json_caption(row: Any, number: int) -> Caption:
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    fields = {name.lower(): value for name, value in row.items()}
    if fields.keys().isdisjoint(TEXT_FIELDS):
        raise ValueError(f"no text among the fields {list(row)[:20]}")
    text = next((fields[name] for name in TEXT_FIELDS if fields.get(name)), "")
    if isinstance(text, str):
        sentences = split_sentences(text)
    elif isinstance(text, list) and all(isinstance(one, str | None) for one in text):
        sentences = [part for one in text for part in as_sentences(one or "")]
    else:
        raise ValueError("the text must be a string or a list of strings")
    document = next(
        (str(fields[name]) for name in ID_FIELDS if _is_identifier(fields.get(name))), None
    )
    "".join([document or "", *sentences]).encode()  # refuses half of a surrogate pair
    grouped = document is not None and not fields.get("sentences")
    return Caption(document or str(number), grouped, _start(fields), sentences)


def _is_identifier(value: object) -> bool:
    return isinstance(value, str | int | float) and value != ""


def _start(fields: dict[str, Any]) -> float | None:
    """Seconds, from a number, a [start, end] pair or a clock time such as 00:01:02.5."""
    value = next((fields[name] for name in TIME_FIELDS if fields.get(name) is not None), None)
    if isinstance(value, list) and value:
        value = value[0]
    try:
        parts = [float(part) for part in str(value).replace(",", ".").split(":")]
    except ValueError:
        return None
    return sum(part * 60.0**place for place, part in enumerate(reversed(parts)))
