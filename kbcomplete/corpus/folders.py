"""Choose which of a folder's files to read, and tell the user of those that are passed over."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kbcomplete.corpus.readers.field_names import listed
from kbcomplete.corpus.readers.formats import (
    PLAIN_TEXT,
    SUBTITLES,
    SUFFIXES,
    format_suffix,
    uncompressed,
)
from kbcomplete.errors import InputError
from kbcomplete.util.progress import log

#: These files describe a download or a data set. The names are yt-dlp's, img2dataset's and
#: Hugging Face's.
_SIDE_FILE = re.compile(
    r"(readme|licen[cs]e|copying)(\..*)?|dataset_infos?\.json|.*(\.info|\.live_chat|_stats)\.json",
    re.IGNORECASE,
)
#: The language in a track's name, as in `talk.en-GB.vtt`.
_LANGUAGE = re.compile(r"\.([a-z]{2}|eng)(-[\w-]+)?$")
_NAMED_IN_A_WARNING = 5


class CorpusFile(NamedTuple):
    path: str
    #: Whether it was found in a folder, and not named by the user.
    is_found: bool = False
    #: Whether it may be the caption file of one image.
    may_be_sidecar: bool = False
    #: The path without its suffixes, if other files to be read share it. They may be copies.
    shared_stem: str | None = None


def files_in(folder: Path, passed_over: dict[str, str]) -> list[CorpusFile]:
    """Return the files to read in a folder and below it, and add the others to `passed_over`."""
    by_stem: defaultdict[str, list[Path]] = defaultdict(list)
    for file in sorted(folder.rglob("*")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith((".", "~$")) for part in parts):
            by_stem[_stem(file)].append(file)
    readable = {stem: list(_readable(files, passed_over)) for stem, files in by_stem.items()}
    text_files = Counter(
        file.parent
        for files in readable.values()
        for file in files
        if format_suffix(file) in PLAIN_TEXT
    )
    found = [
        CorpusFile(
            str(file),
            is_found=True,
            may_be_sidecar=text_files[file.parent] > 1 or len(by_stem[stem]) > 1,
            shared_stem=stem if len(files) > 1 else None,
        )
        for stem, files in readable.items()
        for file in sorted(files, key=lambda file: SUFFIXES.index(format_suffix(file)))
    ]
    if not found:
        raise InputError(f"The folder {folder} has no captions in {', '.join(SUFFIXES)} files.")
    return found


def say_what_is_passed_over(passed_over: Mapping[str, str]) -> None:
    """Warn once for each reason, given the reason for each file."""
    by_reason = defaultdict(list)
    for file, reason in passed_over.items():
        by_reason[reason].append(Path(file).name)
    for reason, names in by_reason.items():
        more = len(names) - _NAMED_IN_A_WARNING
        rest = f" and {more:,} more" if more > 0 else ""
        log.warning("Passed over %s%s: %s.", listed(names[:_NAMED_IN_A_WARNING]), rest, reason)


def _stem(file: Path) -> str:
    stem = str(uncompressed(file).with_suffix(""))
    return _LANGUAGE.sub("", stem) if _language(file) else stem


def _language(file: Path) -> str | None:
    """Return the language that a subtitle track's name gives, if any."""
    if format_suffix(file) not in (*SUBTITLES, ".json3"):
        return None
    found = _LANGUAGE.search(uncompressed(file).stem)
    return found[0][1:] if found else None


def _readable(files: list[Path], passed_over: dict[str, str]) -> Iterator[Path]:
    """Yield those of the files with one stem that may hold captions of their own."""
    english = [file for file in files if (_language(file) or "").startswith("en")]
    track = min(english, key=lambda file: len(_language(file) or ""), default=None)
    for file in files:
        if (suffix := format_suffix(file)) not in SUFFIXES:
            passed_over[str(file)] = f"kbc reads no {suffix or 'unnamed'} files from a folder"
        elif _SIDE_FILE.fullmatch(file.name):
            passed_over[str(file)] = "such files describe the data"
        elif track and _language(file) and file != track:
            passed_over[str(file)] = "another track of the same video is read"
        elif (
            suffix == ".parquet" and file.stem.isdigit() and any(file.with_suffix("").glob("*.txt"))
        ):
            passed_over[str(file)] = "img2dataset's folder of the same name has the same captions"
        else:
            yield file
