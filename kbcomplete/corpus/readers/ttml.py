"""Rewrite TTML into the small part of it that pysubs2 reads.

pysubs2 knows neither ticks, frames nor `dur`, and it drops the cues of nested divisions and of
files in the older namespace without a word.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from defusedxml import DefusedXmlException, ElementTree

from kbcomplete.corpus.readers.caption import Malformed

#: The frame rate only decides how long a pause is, so the common ones serve equally well.
USUAL_FRAME_RATE = 25
_TT = "{http://www.w3.org/ns/ttml}"
_OLD_NAMESPACE = re.compile(r"w3\.org/2006/\d\d/ttaf1")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:\.\d+)?)(?::(\d+)[.\d]*)?")
_OFFSET = re.compile(r"(\d+(?:\.\d+)?)(h|m|s|ms|f|t|)")


def flattened_ttml(text: str) -> str:
    """Return TTML with all paragraphs in one division, each with its start and end in seconds."""
    try:
        root = ElementTree.fromstring(_OLD_NAMESPACE.sub("w3.org/ns/ttml", text))
        rates = {name.rpartition("}")[2]: value for name, value in root.items()}
        units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 1e-3}
        units["f"] = 1 / float(rates.get("frameRate", USUAL_FRAME_RATE))
        units["t"] = 1 / float(rates.get("tickRate", 1))
        flat = Element(f"{_TT}tt")
        division = SubElement(SubElement(flat, f"{_TT}body"), f"{_TT}div")
        for body in root.findall(f"{_TT}body"):
            division.extend(list(_paragraphs(body, 0, 0, units)))
        return tostring(flat, encoding="unicode")
    except (ParseError, DefusedXmlException, ValueError, ArithmeticError, RecursionError) as error:
        raise Malformed("in its XML", f"not readable as TTML ({error}).") from error


def _paragraphs(
    element: Element, offset: float, end: float, units: dict[str, float]
) -> Iterator[Element]:
    """Yield the paragraphs in `element`, whose parent lasts from `offset` to `end`."""
    begin = offset + _seconds(element.get("begin", "0"), units)
    if given := element.get("end"):
        end = offset + _seconds(given, units)
    elif given := element.get("dur"):
        end = begin + _seconds(given, units)
    if element.tag == f"{_TT}p":
        element.attrib = {"begin": f"{begin:.3f}s", "end": f"{max(begin, end):.3f}s"}
        yield element
    else:
        for child in element:
            yield from _paragraphs(child, begin, end, units)


def _seconds(time: str, units: dict[str, float]) -> float:
    if clock := _CLOCK.fullmatch(time):
        parts = zip(clock.groups("0"), "hmsf", strict=True)
        return sum(float(count) * units[unit] for count, unit in parts)
    if offset := _OFFSET.fullmatch(time):
        return float(offset[1]) * units[offset[2]]
    raise ValueError(f"{time[:40]!r} is no time")
