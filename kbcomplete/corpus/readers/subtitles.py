"""Read subtitles with pysubs2, after mending or refusing what it would misread without a word."""

import itertools
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence

from kbcomplete.corpus.readers.caption import Caption, Kind, Malformed, NoCaptions, Source
from kbcomplete.corpus.readers.field_names import listed
from kbcomplete.corpus.readers.ttml import USUAL_FRAME_RATE, flattened_ttml
from kbcomplete.util.plain_text import file_name
from kbcomplete.util.progress import log

#: Each suffix's format, as pysubs2 names it. YouTube's .sbv differs from SubRip only in its arrow.
FORMATS = {
    **{".srt": "srt", ".sbv": "srt", ".vtt": "vtt", ".ass": "ass", ".ssa": "ssa", ".sub": "srt"},
    **{".ttml": "ttml", ".dfxp": "ttml", ".smi": "sami", ".sami": "sami", ".mpl": "mpl2"},
}
#: In these formats every line is a cue.
_CUE_LINES = {
    "microdvd": re.compile(r"\{\d+\} *\{\d+\}"),
    "mpl2": re.compile(r"\[\d+\]\[\d+\]"),
    "tmp": re.compile(r"\d\d?:\d\d:\d\d:(?!\d\d\b)"),
    "whisper_jax": re.compile(r"\[(\d\d?:)?\d\d:\d\d\.\d{3} --?> (\d\d?:)?\d\d:\d\d\.\d{3}\]"),
}
#: These formats announce themselves at the start of a file.
_OPENINGS = {
    "vtt": re.compile(r"WEBVTT"),
    "ass": re.compile(r"\[(Script Info|V4\+? Styles|Events)\]", re.IGNORECASE),
    "sami": re.compile(r"<sami\b", re.IGNORECASE),
    "ttml": re.compile(r"(?=<).*<(\w+:)?tt\s.*w3\.org/(ns/ttml|2006/\d\d/ttaf1)", re.DOTALL),
    "srt": re.compile(r"\[INFORMATION\]"),
}
#: The groups are the sign, hours, minutes, seconds and fraction.
_TIME = r"(-?)(?:(\d{1,3}): ?)?(-?\d\d?): ?(-?\d\d|-?\d(?=[.,]))(?:[.,:] ?(-?\d{1,6}))?"
_TIMING = re.compile(rf"(?:\d+ +)?{_TIME}\s*(?:[-\u2013\u2014]+ ?>|\u2192|,)\s*{_TIME}(?:\s|$)")
#: At the start of a cue, a line like this is meant as its timing.
_LIKE_A_TIMING = re.compile(r"-?\d+:(.*-->|\d+[:.,]\d[^a-zA-Z]*$)")
_WORD_TIME = re.compile(r"<\d+:[\d:.]+>")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION|WEBVTT)(\s|$)")
_FRAME_RATE = re.compile(r"\{[01]\}\{[01]\}([1-9]\d+(?:\.\d+)?)$")
#: After a timing come settings such as `align:start` and `X1:40`, or sometimes the cue's text.
_SETTINGS = re.compile(r"(\s*\b[a-zA-Z]+\d?:\S+)*[\s,]*")


def subtitle_format(opening: Sequence[str], suffix: str) -> str | None:
    """Return the subtitle format that a file's first lines show, or else that of its suffix."""
    start = "\n".join(line[:2000] for line in opening[:20])
    for name, pattern in (_OPENINGS | _CUE_LINES).items():
        if pattern.match(start):
            return name
    timed = [line for line in opening[:2] if _TIMING.match(line) and _is_exact(line)]
    return "srt" if timed else FORMATS.get(suffix)


def read_subtitles(
    lines: Iterable[tuple[int, str]], kind: str, source: Source
) -> Iterator[Caption]:
    """Yield a caption for each cue. They form one document, whose id is the file's name."""
    import pysubs2

    numbered = [(number, line.strip()) for number, line in lines]
    frame_rate: float = USUAL_FRAME_RATE
    if stated := _FRAME_RATE.match(numbered[0][1]):
        frame_rate, numbered[0] = float(stated[1]), (numbered[0][0], "")
    text = _mended(numbered, kind, source)
    try:
        kind_read = "srt" if kind == "vtt" else kind
        with warnings.catch_warnings(action="ignore"):  # They concern styles and layers.
            events = pysubs2.SSAFile.from_string(
                text, kind_read, fps=frame_rate, keep_html_tags=True
            )
        is_plain = kind_read == "srt"
        cues = [
            (one.start / 1000, one.end / 1000, one.text if is_plain else one.plaintext)
            for one in events
            if is_plain or one.is_text
        ]
    except Exception as error:  # pysubs2 lets the errors of its parsers through.
        raise Malformed("in its cues", f"not readable as {kind.upper()} ({error!r}).") from error
    if not cues and not (kind == "vtt" and _OPENINGS[kind].match(numbered[0][1])):
        expected = "WEBVTT, or " * (kind == "vtt") + "a cue with its timing"
        raise NoCaptions(numbered[0][0], f"expected {expected}.")
    name = file_name(source.label)
    # A cue that is drawn in several layers, as for a shadow, is listed once for each.
    for start, end, shown in dict.fromkeys(cues):
        yield Caption(name, "", [shown], start, end, Kind.TRANSCRIPT)


def _mended(numbered: Sequence[tuple[int, str]], kind: str, source: Source) -> str:
    """Return a file's text in the form that pysubs2 reads correctly."""
    if kind in ("srt", "vtt"):
        return "\n".join(_cue_blocks(numbered, kind == "vtt", source))
    if kind in _CUE_LINES:
        return "\n".join(_cue_lines(numbered, kind, source))
    text = "\n".join(line for _, line in numbered)
    if kind == "ttml":
        return flattened_ttml(text)
    for number, line in numbered if kind in ("ass", "ssa") else ():
        if line.startswith("Dialogue:") and line.count(",") < 9:
            raise Malformed(number, "a Dialogue line needs SubStation's ten fields.")
    return text


def _cue_lines(numbered: Iterable[tuple[int, str]], kind: str, source: Source) -> Iterator[str]:
    for number, line in numbered:
        if _CUE_LINES[kind].match(line):
            yield line.replace(" --> ", " -> ", 1)
        elif line:
            source.reject(Malformed(number, "expected a cue with its times, as above."))


def _cue_blocks(numbered: Sequence[tuple[int, str]], is_vtt: bool, source: Source) -> Iterator[str]:
    """Yield only the timings, in one spelling, and the cues' text, and reject a broken timing.

    pysubs2 takes any line with two times for a timing, and any other line for text. It would
    therefore misread word timings, comments, cue names and timings without milliseconds.
    """
    texts = ["", *(line for _, line in numbered), ""]
    timings = [_timing(line, before) for before, line in itertools.pairwise(texts)]
    # Text above the first cue is reported, unless it is the header of WebVTT or SubViewer.
    in_cue, is_stray, above = False, not _OPENINGS["srt"].match(texts[1]), []
    for (number, line), before, timing, following in zip(
        numbered, texts, timings, timings[1:], strict=False
    ):
        is_name = (following and is_vtt and not before) or (
            line.isdigit() and (following or not before)
        )
        if timing:
            in_cue, is_stray = True, False
            yield timing
        elif (not before or before.isdigit()) and _LIKE_A_TIMING.match(line):
            sample = "00:01:02.000 --> 00:01:04.500".replace(".", "." if is_vtt else ",")
            source.reject(Malformed(number, f"a broken timing. It should read like {sample}."))
            in_cue = is_stray = False
        elif is_vtt and not before and _NO_CUE.match(line):
            in_cue = is_stray = False
        elif in_cue and line and not is_name:
            yield _hidden(line)
        elif is_stray and line and not is_name:
            above.append(line)
    if above and any(timings):
        log.warning("%s: passed over what stands above the cues: %s.", source.label, listed(above))


def _hidden(text: str) -> str:
    """Hide a cue's colons and final digits from pysubs2, as entities that are decoded later."""
    text = _WORD_TIME.sub("", text) if "<" in text else text
    return text.replace(":", "&#58;") + "&#32;" * text.isdigit()


def _timing(line: str, before: str) -> str | None:
    """Return a timing as SubRip spells it, with any text after it on a line below, or else None."""
    found = _TIMING.match(line) if ":" in line else None
    # Within a cue, `10:30 -> 11:00` is text.
    if not found or not (not before or before.isdigit() or _is_exact(line)):
        return None
    parts, rest = found.groups(), line[found.end() :]
    text = rest and "\n" + _hidden(_SETTINGS.sub("", rest, count=1))
    return f"{_clock(*parts[:5])} --> {_clock(*parts[5:])}{text}"


def _is_exact(timing: str) -> bool:
    """Say whether a timing has seconds, which the times of day in a schedule do not."""
    return re.search(r"\d: ?-?\d+[:.,] ?-?\d", timing.partition(">")[0]) is not None


def _clock(sign: str, hours: str | None, minutes: str, seconds: str, fraction: str | None) -> str:
    """Spell a time as SubRip does. Shifting a track can make its first times negative."""
    if sign or "-" in f"{minutes}{seconds}{fraction}":
        return "0:0:0,0"
    return f"{min(int(hours or 0), 99)}:{minutes}:{seconds},{(fraction or '0')[:3]}"
