"""Read plain text: a caption a line, hard-wrapped paragraphs, or Flickr's token files."""

import itertools
import re
from collections.abc import Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption, Kind, Malformed, Source
from kbcomplete.corpus.sentences import ends_sentence
from kbcomplete.corpus.transcripts import looks_transcribed
from kbcomplete.util.plain_text import file_name

_LINES_LOOKED_AT = 1000
#: A folder's text file with more lines than this is a list of captions, not one image's file.
_LONGEST_SIDECAR = 20
_NARROWEST_WRAP = 25
FLICKR_TOKEN = re.compile(r"(\S+\.(?:jpe?g|png))#\d+(?:\s|$)", re.IGNORECASE)
#: A line with a time at its start, with two times in seconds, or with only a speaker and a time.
_TIMED = re.compile(
    r"""[\[(<{]?\d+:\d\d(?!\ ?[ap]\.?m\b) | [\[(<{]\d[\d.,]*s?[\])>}]\s*[\[(<{]\d
      | (\S+\s+){0,3}\W?\d+\.\d+s?\W+\d+\.\d+ | \d+\t\d+\t
      | (\S+\ +){1,3}[\[(]?\d+:\d\d(:\d\d)?([\])]:?|:?$) | .*\d:\d\d:\d\d[.,:]\d""",
    re.VERBOSE | re.IGNORECASE,
)
_MARKED_UP = re.compile(r"</?[a-zA-Z][\w:-]*(\s[^<>]*)?/?>(.*>)?$|\\[a-z]+[\[{]|\w+ = \S")
_MARKUP_OPENING = re.compile(r"<\?xml|<!doctype|<html|\{\\rtf|%PDF|%!PS", re.IGNORECASE)


def read_prose(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[Caption]:
    """Yield a caption for each line, or for each paragraph if the text is hard-wrapped."""
    first = list(itertools.islice(lines, _LINES_LOOKED_AT))
    filled = [(number, text.strip()[:300]) for number, text in first if text.strip()]
    _refuse_times_and_markup(filled)
    opening = [text.strip() for _, text in first]
    kind = Kind.TRANSCRIPT if looks_transcribed([text for _, text in filled]) else Kind.UNKNOWN
    texts: Iterator[tuple[int, str]] = itertools.chain(first, lines)
    if width := _wrapping_width(opening):
        has_blank_lines = "\n\n" in "\n".join(opening).strip()
        texts = _paragraphs(texts, 0 if has_blank_lines else width * 2 // 3)
    if source.may_be_sidecar and len(filled) <= _LONGEST_SIDECAR and len(first) < _LINES_LOOKED_AT:
        yield Caption(file_name(source.label), None, [text for _, text in texts], kind=kind)
    else:
        yield from (Caption(str(number), None, [text], kind=kind) for number, text in texts)


def flickr_captions(lines: Iterator[tuple[int, str]], source: Source) -> Iterator[Caption]:
    """Read Flickr's token format, whose lines are like `photo.jpg#0 A dog runs.`"""
    for number, line in lines:
        if token := FLICKR_TOKEN.match(line := line.strip()):
            yield Caption(token[1], token[1], [line[token.end() :]])
        elif line:
            source.reject(
                Malformed(number, "expected an image, #, a number and a caption, as above.")
            )


def _refuse_times_and_markup(lines: Sequence[tuple[int, str]]) -> None:
    """Refuse text in a format that kbc does not know, since its times or tags would be mined."""
    for pattern, what in ((_TIMED, "times"), (_MARKED_UP, "markup")):
        found = [line for line in lines if pattern.match(line[1])]
        is_common = len(found) >= max(len(lines) / 5, min(len(lines), 2))
        if is_common or (pattern is _MARKED_UP and _MARKUP_OPENING.match(lines[0][1])):
            number, text = found[0] if is_common else lines[0]
            raise Malformed(
                number,
                f"{text[:60]!r} has {what} in a format that kbc does not know. Convert the file to "
                "SRT, to CSV with a header, or to plain text.",
            )


def _wrapping_width(lines: Sequence[str]) -> int | None:
    """Return the width at which the text is hard-wrapped, or None if each line stands alone.

    Wrapped lines break in mid-sentence. A list of captions in lower case looks like that too, so
    the text must also have paragraphs that start and end as sentences do, or else have sentences
    and lines that are filled to one width.
    """
    breaks = [(line, after) for line, after in itertools.pairwise(lines) if line and after]
    if not breaks:
        return None
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    full = sum(
        len(line) + 1 + len(after.split(maxsplit=1)[0]) > 0.85 * width for line, after in breaks
    )
    unended = [after for line, after in breaks if not ends_sentence(line)]
    run_on = sum(after[0].islower() or after.isupper() for after in unended)
    if width < _NARROWEST_WRAP or run_on < 0.4 * len(breaks):
        return None
    paragraphs = [one.strip() for one in "\n".join(lines).split("\n\n")]
    whole = [not one[0].islower() and ends_sentence(one) for one in paragraphs if "\n" in one]
    if sum(whole) >= max(2, 0.8 * len(whole)):
        return width
    has_starts = not lines[0][0].islower() or any(re.search(r"[.!?] \w", line) for line in lines)
    has_sentences = has_starts and any(map(ends_sentence, lines))
    return width if has_sentences and full >= 0.6 * len(breaks) else None


def _paragraphs(lines: Iterator[tuple[int, str]], shortest: int) -> Iterator[tuple[int, str]]:
    """Join wrapped lines. A paragraph ends at a blank line or one under `shortest` characters."""
    first, parts = 0, []
    for number, line in itertools.chain(lines, [(0, "")]):
        if line := line.strip():
            first = first or number
            parts.append(line if re.search(r"\w-$", line[-2:]) else f"{line} ")
        if parts and (not line or len(line) < shortest):
            yield first, "".join(parts)
            first, parts = 0, []
