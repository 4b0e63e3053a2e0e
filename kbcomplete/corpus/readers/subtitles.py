"""Read SubRip (.srt) and WebVTT (.vtt) subtitles."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption, Malformed

_TIMING = re.compile(r"\d+:\d[\d:.,]*\s*(-+\s*>|\d+:\d\d:\d\d[.,]\d+$)|\d+:\d\d:\d\d,\d*[ -]*$")
#: This matches tags, WebVTT's word timings, and SubStation's overrides, which SubRip files borrow.
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION|WEBVTT)(\s|$)")
_NEW_SPEAKER = re.compile(r"^(-|>>+)\s*(?=\D)")


def is_subtitles(opening: Sequence[str]) -> bool:
    """Say whether a file's first lines are those of WebVTT or SubRip."""
    return opening[0].startswith("WEBVTT") or any(
        "-->" in one for one in filter(_TIMING.match, opening[:2])
    )


def read_subtitles(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Caption]:
    """Yield a caption for each cue. They all belong to one document, whose id is `name`."""
    import pysubs2

    numbered = [(number, line.strip()) for number, line in lines]
    is_vtt = numbered[0][1].startswith("WEBVTT")
    if not is_subtitles([line for _, line in numbered[:2]]):
        raise Malformed(numbered[0][0], "expected WEBVTT, or a cue's number and its timing.")
    kind = "vtt" if is_vtt else "srt"
    timestamp = pysubs2.formats.get_format_class(kind).TIMESTAMP  # type: ignore[attr-defined]
    cleaned = "\n".join(_cue_lines(numbered, timestamp, is_vtt))
    for event in pysubs2.SSAFile.from_string(cleaned, kind, keep_html_tags=True):
        shown = (html.unescape(line).strip() for line in event.text.split(r"\N"))
        text = "\n".join(_NEW_SPEAKER.sub("", line) for line in shown)
        yield Caption(name, "", text, event.start / 1000, event.end / 1000, is_cue=True)


def _cue_lines(
    numbered: Sequence[tuple[int, str]], timestamp: re.Pattern[str], is_vtt: bool
) -> Iterator[str]:
    """Yield only the timing lines and the cues' text, and refuse a broken timing.

    pysubs2 takes any line with two times for a timing, and any other line for text. It would
    therefore misread word timings, comments, cue names and broken timings.
    """
    texts = ["", *(line for _, line in numbered), ""]
    in_cue = False
    for (number, line), before, after in zip(numbered, texts, texts[2:], strict=False):
        if _TIMING.match(line):
            if len(timestamp.findall(line)) != 2 or "-->" not in line:
                sample = "00:01:02.000 --> 00:01:04.500".replace(".", "." if is_vtt else ",")
                raise Malformed(number, f"a broken timing. It should read like {sample}.")
            in_cue = True
            yield line
        elif is_vtt and not before and _NO_CUE.match(line):
            in_cue = False
        elif in_cue and line:
            is_name = _TIMING.match(after) and (line.isdigit() or (is_vtt and not before))
            if not is_name:
                # The full stop keeps a last line of digits from passing for a cue's number.
                yield _MARKUP.sub("", line) + "." * line.isdigit()
