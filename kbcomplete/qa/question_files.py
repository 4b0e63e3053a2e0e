"""Read questions from MCScript's XML and from JSON Lines."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml import DefusedXmlException, ElementTree

from kbcomplete.errors import InputError
from kbcomplete.qa.questions import Question
from kbcomplete.util.files import read_blocks
from kbcomplete.util.folders import StrPath

QuestionSource = StrPath | Question | Iterable[Question]
#: The most bytes to read after decompression, since a small file can unpack to any size.
LARGEST_FILE = 256 << 20
_MARKS = {"true": True, "false": False, "": False}


class _Row(msgspec.Struct):
    """One line of a JSON Lines file of questions."""

    story: str
    question: str
    choices: list[str]
    #: pandas writes 1 as 1.0 in a column with gaps.
    correct: Annotated[float, msgspec.Meta(multiple_of=1)] | None = None
    id: str | int | None = None
    type: str | None = None


def as_questions(source: QuestionSource) -> list[Question]:
    """Return the questions in `source`, which is a file, one question or several."""
    if isinstance(source, str | os.PathLike):
        return read_questions(source)
    if not (questions := [source] if isinstance(source, Question) else list(source)):
        raise InputError("There are no questions.")
    return questions


def read_questions(file: StrPath) -> list[Question]:
    """Read the questions in a file of MCScript's XML or JSON Lines, plain or compressed.

    The file `-` is standard input.
    """
    label, content = "standard input" if file == "-" else str(file), io.BytesIO()
    for block in read_blocks(file, label):
        if content.write(block) and content.tell() > LARGEST_FILE:
            raise InputError(f"{label} holds over {LARGEST_FILE >> 20} MB. Split it.")
    data = content.getvalue().removeprefix(codecs.BOM_UTF8)
    is_xml = data.lstrip().startswith(
        (b"<", codecs.BOM_UTF16_LE + b"<", codecs.BOM_UTF16_BE + b"\0<")
    )
    questions = list(_from_xml(data, label) if is_xml else _from_jsonl(data, label))
    if not questions:
        raise InputError(f"{label} has no questions.")
    return questions


def _from_jsonl(data: bytes, label: str) -> Iterator[Question]:
    for number, line in enumerate(data.splitlines(), 1):
        try:
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                row = msgspec.json.decode(line, type=_Row)
                name = str(number if row.id is None else row.id)
                correct, kind = None if row.correct is None else int(row.correct), row.type or ""
                yield Question(row.story, row.question, row.choices, correct, name, _tidy(kind))
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(
                f"{label}, line {number}: {error}. Expected MCScript's XML, or JSON Lines in UTF-8 "
                'with "story", "question" and "choices".'
            ) from error
        except InputError as error:
            raise InputError(f"{label}, line {number}: {error}") from error


def _from_xml(data: bytes, label: str) -> Iterator[Question]:
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException as error:
        raise InputError(f"{label} declares XML entities, which kbc does not expand.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{label} is not well-formed XML: {error}.") from error
    for story_number, instance in enumerate(root.iter("instance")):
        story = " ".join("".join(text.itertext()) for text in instance.findall("text"))
        for number, element in enumerate(instance.findall("questions/question")):
            name = f"{instance.get('id', story_number)}-{element.get('id', number)}"
            try:
                yield replace(_question(story, element), id=name)
            except InputError as error:
                raise InputError(f"{label}, question {name}: {error}") from error


def _question(story: str, element: Element) -> Question:
    """Build a question about `story` from a `<question>` element."""
    answers = element.findall("answer")
    marks = [_MARKS.get(_tidy(answer.get("correct", ""))) for answer in answers]
    if None in marks or marks.count(True) > 1:
        raise InputError("`correct` must be True for at most one answer, and False for the others.")
    choices = [answer.get("text", "") for answer in answers]
    correct = marks.index(True) if any(marks) else None
    return Question(
        story, element.get("text", ""), choices, correct, type=_tidy(element.get("type", ""))
    )


def _tidy(keyword: str) -> str:
    return keyword.strip().lower()
