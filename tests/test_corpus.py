import gzip
import json

import pytest
from helpers import jsonl, kbc, write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.text.sentences import MOST_TOKENS, split_sentences, tokenise


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read(folder, content, name="corpus.jsonl"):
    return [document[:2] for document in kbcomplete.Corpus(write(folder / name, content))]


def test_a_sentences_list_is_a_document(tmp_path):
    content = lines(
        {"id": "v", "sentences": [" One. Still one. ", "", None, "Two"]}, {"sentences": ["x"]}
    )
    assert read(tmp_path, content) == [("v", ["One. Still one.", "Two"]), ("2", ["x"])]


def test_captions_of_one_video_are_joined_in_time_order(tmp_path):
    content = lines(
        {"id": 1, "video_id": "b", "start": 10, "caption": "Late."},
        {"id": 2, "video_id": "a", "caption": "Other."},
        {"id": 3, "video_id": "b", "start": "00:00:09,5", "caption": "Early. Then this."},
        {"id": 4, "image_id": 0, "Text": "Picture."},
        {"id": 5, "image_id": 0, "text": None},
        {"id": 6, "image_id": 0, "text": "Again."},
    )
    assert read(tmp_path, content) == [
        ("b", ["Early.", "Then this.", "Late."]),
        ("a", ["Other."]),
        ("0", ["Picture.", "Again."]),
    ]


def test_captions_without_an_id_stay_apart(tmp_path):
    content = lines({"caption": "One"}, {"caption": "Two"}, {"id": 1, "caption": "Three"})
    assert [sentences for _, sentences in read(tmp_path, content)] == [["One"], ["Two"], ["Three"]]


def test_a_line_of_plain_text_is_a_document(tmp_path):
    assert read(tmp_path, "A dog. It runs!\n\n[male] sits\n", "a.txt") == [
        ("1", ["A dog.", "It runs!"]),
        ("3", ["[male] sits"]),
    ]


@given(
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n \n"]),
    mark=st.sampled_from(["", "\ufeff"]),
    name=st.sampled_from(["a.jsonl", "a.JSONL.gz", "a.txt", "a"]),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, ending, mark, name):
    text = lines(
        {"id": "a", "text": "Caf\u00e9\u2028open."}, {"id": "a", "text": "Cafe\u0301 shut."}
    )
    content = (mark + text.replace("\n", ending)).encode()
    content = gzip.compress(content) if name.endswith("gz") else content
    assert read(tmp_path, content, name) == [("a", ["Café open.", "Café shut."])]


def test_folders_and_repeats(tmp_path):
    (tmp_path / "inner").mkdir()
    first = write(tmp_path / "a.jsonl", lines({"id": 1, "text": "One"}))
    write(tmp_path / "inner" / "b.jsonl", lines({"id": 1, "text": "Two"}))
    write(tmp_path / "picture.png", b"\x89PNG")
    write(tmp_path / "._a.jsonl", b"\0\5")
    assert [one.sentences for one in kbcomplete.Corpus([tmp_path, first])] == [["One"], ["Two"]]


def test_inspect_reads_standard_input_with_no_graph():
    shown = kbc("inspect", "-", "--format", "jsonl", stdin=lines({"id": 7, "text": "A. dog. Ran"}))
    assert jsonl(shown.stdout) == [{"id": "7", "sentences": ["A. dog.", "Ran"]}]
    assert "A dog runs." in kbc("inspect", "-", stdin="A dog runs.").stdout


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', r"a\.jsonl, line 2: not JSON"),
        ("a.jsonl", '{"body": "a"}\n', r"line 1: no text among the fields \['body'\]"),
        ("a.jsonl", '{"text": 5}\n', "must be a string"),
        ("a.jsonl", '{"text": "\\ud800"}\n', "line 1.*surrogate"),
        ("a.json", '[{"text": "a"}]', "not a JSON object"),
        ("a.txt", "ok\ncafé".encode("latin-1"), "line 2: not UTF-8"),
        ("a.txt", "a dog".encode("utf-16-le"), "not UTF-8"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n", r"is a \.srt file"),
        ("a.txt", '[{ "text": "a"}]', "not a JSON object"),
        ("a.txt", " \n", "no text in"),
        ("a.txt.gz", gzip.compress(b"A dog runs.\n" * 99)[:-12], "truncated"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, name, content, message):
    with pytest.raises(kbcomplete.InputError, match=message):
        read(tmp_path, content, name)


def test_sentences_end_where_a_reader_would_end_them():
    text = 'Mr. Lee paid 3.50 in the U.S. today. he said "go." Why? now . done'
    assert split_sentences(text) == [
        *("Mr. Lee paid 3.50 in the U.S. today.", 'he said "go."', "Why?", "now .", "done")
    ]


@given(text=st.text(" .!'ab1[]\u0130\u00a0", max_size=30), repeats=st.sampled_from([1, 200]))
def test_splitting_loses_no_text_and_bounds_a_sentence(text, repeats):
    sentences = split_sentences(text * repeats)
    assert "".join("".join(sentences).split()) == "".join((text * repeats).split())
    assert all(len(tokenise(sentence)) <= MOST_TOKENS for sentence in sentences)


def test_real_corpus(real_data):
    corpus = kbcomplete.Corpus(real_data / "corpora" / "activitynet.jsonl.gz")
    assert (len(corpus), corpus.sentence_count - len(corpus)) == (19_811, 52_146)
