import gzip

import pytest
from helpers import jsonl, kbc, lines, read, write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.corpus.language import language_complaint
from kbcomplete.corpus.sentences import MOST_TOKENS, split_sentences, tokenise
from kbcomplete.reading.cooccurrence import shards


def test_a_sentences_list_is_a_document(tmp_path):
    content = lines(
        {"id": "v", "sentences": [" One. And one. ", "", None, "Two"]}, {"sentences": ["x"]}
    )
    assert read(tmp_path, content) == [("v", ["One.", "And one.", "Two"]), ("2", ["x"])]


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
        ("a.txt", b"A dog.\n\x89PNG\0", "line 2: not text"),
        ("a.xlsx", "PK", "not a workbook"),
        ("a.pdf", "%PDF", r"is a \.pdf file"),
        ("a.jsonl", '{"text": "a"\n{"text": "b"}\n', "line 1: not JSON"),
        ("a.json", '[\n{"text": "a"},\n{"text": b}\n]', "line 3: not JSON"),
        (
            "a.json",
            '{"annotations": [{"id": 1, "body": "a"}], "v": 1}',
            r"annotations\[0\]: no text.*'body'",
        ),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"text": "a"}\n' + '{"a":' * 5000 + "1" + "}" * 5000, "line 2.*too deeply"),
        ("a.jsonl", '{"story": "a", "comment": "b"}', r"several texts.*'comment'.*--text-field"),
        ("a.csv", "title,blurb\na,b\n", r"line 1: no text.*\['title', 'blurb'\].*--text-field"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: 3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quote is not closed"),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:03,000 00:00:04,000\nHo",
            "line 6: a broken",
        ),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:00:03,000 --> 00:0",
            "line 6: a broken",
        ),
        ("a.vtt", "Just some words.", "line 1: expected WEBVTT"),
        ("a.txt", "a.jpg#0 A dog.\nA cat.", "line 2: expected an image"),
        ("a.parquet", b"PAR1\x15\x04", "not a whole Parquet file"),
        ("a.txt", " \n", "no text in"),
        ("a.txt.gz", gzip.compress(b"A dog runs.\n" * 99, mtime=0)[:-12], "truncated"),
    ],
    ids=lambda value: str(value)[:20],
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


def test_a_line_past_the_limit_is_refused_without_being_read_whole(tmp_path):
    endless = gzip.compress(b"A dog.\n") + gzip.compress(b"a " * 2**20) * 100 + b"not gzip"
    with pytest.raises(kbcomplete.InputError, match="line 2: a line is longer than 64 MB"):
        read(tmp_path, endless, "a.txt.gz")


@pytest.mark.parametrize("piece", ["dog cat ", "a", ". ", "<a", "{\\", "[", "n'", "1:"])
def test_one_enormous_caption_becomes_bounded_shards(tmp_path, piece):
    text = "x " + piece * (1_200_000 // len(piece))
    for name, content in [("a.txt", text), ("a.srt", f"1\n00:00:01,000 --> 00:00:02,000\n{text}")]:
        parts = list(shards(kbcomplete.Corpus(write(tmp_path / name, content))))
        kept = "".join(text for part in parts for one in part for text in one.sentences)
        assert kept.replace(" ", "") == text.replace(" ", "")
        if piece == "dog cat ":
            assert [len(part) for part in parts] == [1, 1, 1]


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Der Hund läuft schnell über die Wiese und fängt den Ball.", False),
        ("Un homme joue de la guitare dans la rue pendant que les gens passent.", False),
        ("Un hombre toca la guitarra en la calle mientras la gente pasa.", False),
        ("Een man speelt gitaar op straat terwijl mensen voorbijlopen.", False),
        ("一个男人在街上弹吉他。人们从他身边走过。", False),
        ("Proog shoves Emo on the ground to save him from the jack plugs.", True),
        ("[male] and [female] went to [location] , it was sooo fun", True),
        ("dog frisbee park grass jump", True),
    ],
)
def test_another_language_is_noticed_in_any_one_file(tmp_path, text, is_english):
    files = [
        write(tmp_path / "a.txt", "A dog runs after a ball.\n" * 50),
        write(tmp_path / "b.txt", text),
    ]
    complaint = language_complaint(kbcomplete.Corpus(files))
    assert complaint is None if is_english else "b.txt does not read as English" in complaint


def test_real_corpus(real_data):
    corpus = kbcomplete.Corpus(real_data / "corpora" / "activitynet.jsonl.gz")
    assert (len(corpus), corpus.sentence_count - len(corpus)) == (19_811, 52_156)
