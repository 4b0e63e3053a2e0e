import gzip
from xml.sax.saxutils import escape, quoteattr

import pytest
from helpers import lines, write
from hypothesis import given
from hypothesis import strategies as st

from kbcomplete import InputError, Question, read_questions
from kbcomplete.qa import question_files

ROW = {"story": "Zoë made tea.", "question": "What?", "choices": ["tea", "soup"], "correct": 0}


def xml(story="Zoë made tea.", question="What?", choices=("tea", "soup"), marks=("True", "False")):
    answers = "".join(
        f'<answer correct="{mark}" text={quoteattr(text)}/>\n'
        for text, mark in zip(choices, marks, strict=False)
    )
    asked = (
        f'<questions><question id="3" text={quoteattr(question)}>{answers}</question></questions>'
    )
    return f'<data>\n<instance id="7"><text>{escape(story)}</text>{asked}</instance></data>'


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (xml(), "7-3"),
        ("\ufeff" + xml().replace("\n", "\r\n"), "7-3"),
        (xml().encode("utf-16"), "7-3"),
        (('<?xml version="1.0" encoding="latin-1"?>' + xml()).encode("latin-1"), "7-3"),
        (gzip.compress(xml().encode()), "7-3"),
        ("\ufeff" + lines(ROW | {"id": 5}).replace("\n", "\r\n\r\n"), "5"),
        (lines(ROW | {"other": None, "correct": 0.0, "type": " "}), "1"),
    ],
)
def test_files_as_people_save_them(tmp_path, content, name):
    assert read_questions(write(tmp_path / "questions", content)) == [Question(**ROW, id=name)]


_text = st.text(st.characters(categories=["L", "P", "S", "N"]), min_size=1)


@given(_text, _text, st.lists(_text, min_size=2, max_size=2))
def test_both_formats_keep_any_text(tmp_path, story, question, choices):
    row = {"story": story, "question": question, "choices": choices, "correct": 0, "id": "7-3"}
    for content in (xml(story, question, choices), lines(row)):
        assert read_questions(write(tmp_path / "questions", content)) == [Question(**row)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xml()[:-3], "not well-formed XML: .* line 4"),
        ('<?xml version="1.0" encoding="none"?>' + xml(), "not well-formed"),
        ('<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]><data>&b;</data>', "entities"),
        ('<!DOCTYPE d [<!ENTITY a SYSTEM "secret.txt">]><data>&a;</data>', "entities"),
        ("<a>" * 50_000 + "</a>" * 50_000, "no questions"),
        (xml(marks=("True", "True")), "question 7-3: `correct` must be True for at most one"),
        (xml(marks=("perhaps", "False")), "`correct` must be"),
        (xml(choices=["tea"]), "question 7-3: A question needs two or more"),
        (xml(story=" "), "The story is empty"),
        ("", "no questions"),
        (lines(ROW, {"story": "Tea."}), "line 2: .*`question`"),
        (lines(ROW | {"correct": 2}), "line 1: `correct` must be from 0 to 1"),
        (lines(ROW | {"correct": 0.5}), "line 1: .*multiple of 1"),
        (lines(ROW | {"choices": "tea"}), "line 1: Expected `array`"),
        (lines(ROW).encode("latin-1"), "UTF-8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_questions(write(tmp_path / "questions", content))


def test_a_small_file_cannot_unpack_to_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(question_files, "LARGEST_FILE", 1 << 20)
    with pytest.raises(InputError, match="over 1 MB"):
        read_questions(write(tmp_path / "bomb.xml.gz", gzip.compress(b"<a/>\n" * 500_000)))
