"""Corpora as their makers save them. The samples here are made up."""

import gzip
import io
import json

import pyarrow
import pytest
from helpers import jsonl, kbc, lines, read, write
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import kbcomplete

A, B, C = "A dog runs.", 'It barks, "loudly".', "A cat naps."
ROWS = [
    {"video_id": "v1", "start": 9, "caption": B},
    {"video_id": "v2", "start": 0, "caption": C},
    {"video_id": "v1", "start": 2, "caption": A},
]
BY_VIDEO = [("v1", [A, B]), ("v2", [C])]
QUOTED = '"It barks, ""loudly""."'


def as_parquet(rows):
    parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


def told(story, place, text):
    return [
        {
            "story_id": story,
            "photo_flickr_id": "9",
            "worker_arranged_photo_order": place,
            "text": text,
        }
    ]


SAME_CAPTIONS = {
    "list.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "objects.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "spelled.jsonl": lines(
        *(
            {"videoId": r["video_id"], "Start Time": r["start"], "description": r["caption"]}
            for r in ROWS
        )
    ),
    "nested.jsonl": lines(
        {
            "video": "v1",
            "events": [
                {"id": 1, "segment": [9, 12], "sentence": B},
                {"id": 2, "segment": [2, 5], "sentence": A},
            ],
        },
        {"video": "v2", "captions": [C]},
    ),
    "coco.json": json.dumps(
        {
            "info": {"description": "A data set"},
            "images": [{"id": "v1", "file_name": "a.jpg"}],
            "annotations": [
                {"id": n, "image_id": v, "caption": t}
                for n, (v, t) in enumerate([("v1", A), ("v2", C), ("v1", B)])
            ],
        }
    ),
    "karpathy.json": json.dumps(
        {
            "dataset": "coco",
            "images": [
                {"filename": v, "sentences": [{"tokens": ["a"], "raw": t} for t in texts]}
                for v, texts in BY_VIDEO
            ],
        }
    ),
    "msrvtt.json": json.dumps(
        {
            "info": {"description": "A data set"},
            "videos": [{"video_id": "v1", "start time": 3.5, "id": 0}],
            "sentences": [
                {"sen_id": 0, "video_id": v, "caption": t} for v, texts in BY_VIDEO for t in texts
            ],
        }
    ),
    "activitynet.json": json.dumps(
        {
            "v1": {"duration": 20, "timestamps": [[9, 12], [2, 15]], "sentences": [f" {B}", A]},
            "v2": {"duration": 5, "timestamps": [[0, 5]], "sentences": [C]},
        }
    ),
    "youcook.json": json.dumps(
        {
            "database": {
                v: {
                    "subset": "training",
                    "annotations": [
                        {"id": n, "segment": [10 * n, 10 * n + 9], "sentence": t}
                        for n, t in enumerate(texts)
                    ],
                }
                for v, texts in BY_VIDEO
            }
        }
    ),
    "by_id.json": json.dumps(dict(BY_VIDEO)),
    "vist.json": json.dumps(
        {
            "images": [{"id": "9", "title": "IMG", "text": "Not a story."}],
            "albums": [{"id": "1", "description": "Nor this."}],
            "annotations": [told("v1", 1, B), told("v1", 0, A), told("v2", 0, C)],
        }
    ),
    "a.csv": f"video_id,start,caption\nv1,9,{QUOTED}\nv2,0,{C}\nv1,2,{A}\n",
    "excel.csv": f"\ufeffsep=;\r\nVideo ID;Start;Caption;\r\nv1;9,5;{QUOTED};\r\n;;;\r\n"
    f"v2;0;{C};\r\nv1;2;{A};\r\n",
    "a.tsv": f"video_id\tstart\tcaption\nv1\t9\t{B}\nv2\t0\t{C}\nv1\t2\t{A}\n",
    "pandas.tsv": f'\tvideo_id\tcaption\n0\tv1\t"A dog\nruns."\n1\tv1\t{QUOTED}\n2\tv2\t{C}\n',
    "dated.csv": f"video,time,text\nv1,2020-01-02,{QUOTED}\nv2,,{C}\nv1,2020-01-01 10:00,{A}\n",
    "flickr30k.csv": f"image_name| comment_number| comment\nv1| 0| {A}\nv1| 1| {B}\nv2| 0| {C}\n",
    "a.parquet": as_parquet([row | {"image": {"bytes": b"\xff"}} for row in ROWS]),
}


@pytest.mark.parametrize("name", SAME_CAPTIONS)
def test_every_format_gives_the_same_documents(tmp_path, name):
    content = SAME_CAPTIONS[name]
    assert read(tmp_path, content, name) == BY_VIDEO
    packed = gzip.compress(content if isinstance(content, bytes) else content.encode())
    assert read(tmp_path, packed, f"{name}.gz") == BY_VIDEO
    if name != "excel.csv":
        assert read(tmp_path, content, "unnamed") == BY_VIDEO


def test_flickr_tokens(tmp_path):
    content = f"a.jpg#0 {A}\na.jpg#1\t{B}\n\nb.jpg#0\t{C}\n"
    assert read(tmp_path, content, "a.token.txt") == [("a.jpg", [A, B]), ("b.jpg", [C])]


def test_swag_gives_each_pair_with_its_true_ending(tmp_path):
    start = ",video-id,startphrase,sent1,sent2,ending0,ending1"
    row = f"0,v1,{A} It,{A},It,flies.,barks."
    assert read(tmp_path, f"{start},label\n{row},1\n{row},0\n", "a.csv") == [
        ("v1", [A, "It barks."]),
        ("v1", [A, "It flies."]),
    ]
    assert read(tmp_path, f"{start}\n{row}\n", "test.csv") == [("v1", [A])]
    full = f"video-id,gold-ending,distractor-0,sent1,sent2\nv1,barks.,flies.,{A},It\n"
    assert read(tmp_path, full, "full.csv") == [("v1", [A, "It barks."])]


def test_json_lines_with_odd_characters_blank_lines_and_missing_captions(tmp_path):
    content = '{"text": "A dog\u2028runs.\x85"}\r\n\r\n{"caption": null}\r\n'
    content += '{"text": NaN}\r\n{"text": "Hi"}'
    assert read(tmp_path, content) == [("1", ["A dog runs."]), ("5", ["Hi"])]


def test_a_tsvs_quotes_are_text(tmp_path):
    content = 'id\ttext\n1\t"Sit, he says\n2\t"Good" dog\n3\tnull\n'
    assert [texts for _, texts in read(tmp_path, content, "a.tsv")] == [
        ['"Sit, he says'],
        ['"Good" dog'],
        ["null"],
    ]


def test_the_options_settle_the_fields(tmp_path):
    rows = [{"scene": r["video_id"], "start": r["start"], "blurb": r["caption"]} for r in ROWS]
    file = write(tmp_path / "a.jsonl", lines(*rows))
    assert "['scene', 'start', 'blurb']" in kbc("inspect", file, succeeds=False).stderr
    with pytest.raises(kbcomplete.InputError, match=r"\['scene', 'start', 'blurb'\].*--id-field"):
        kbcomplete.Corpus(file, text_field="blurb")
    with pytest.raises(kbcomplete.InputError, match="no 'sceen' among"):
        kbcomplete.Corpus(file, text_field="blurb", id_field="sceen")
    fields = ["--text-field", "blurb", "--id-field", "scene"]
    shown = kbc("inspect", "-", *fields, "--format", "jsonl", stdin=file.read_text())
    assert [tuple(row.values()) for row in jsonl(shown.stdout)] == BY_VIDEO
    assert (
        "no 'body' among"
        in kbc("mine", "--corpus", file, "--text-field", "body", succeeds=False).stderr
    )
    headless = f"v1\t{A}\nv1\t{B}\nv2\t{C}\n"
    assert read(tmp_path, headless, "a.tsv", text_field="2", id_field="1") == BY_VIDEO


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": 1, "start": 5, "text": A}, {"id": 2, "start": 0, "text": C}],
        [{"id": "x", "start": 0, "text": A}, {"id": "y", "start": 5, "text": C}],
        [{"start": 0, "text": A}, {"start": 0, "text": C}],
        [{"timestamp": 1_700_000_000, "text": A}, {"timestamp": 1_700_000_005, "text": C}],
        [
            {"text": A, "segments": [{"start": 0, "text": A}]},
            {"text": C, "segments": [{"start": 1, "text": C}]},
        ],
    ],
)
def test_unrelated_captions_are_not_consecutive(tmp_path, rows):
    assert [texts for _, texts in read(tmp_path, lines(*rows))] == [[A], [C]]


def test_whisper_is_one_document_of_whole_sentences(tmp_path):
    cuts = [
        (0, 2, " A dog runs"),
        (2, 4, " after a ball. It"),
        (4, 5, " barks."),
        (60, 62, " The end"),
    ]
    segments = [
        {"id": n, "start": a, "end": b, "text": text} for n, (a, b, text) in enumerate(cuts)
    ]
    expected = [["A dog runs after a ball.", "It barks.", "The end"]]
    table = "start\tend\ttext\n" + "".join(f"{a}000\t{b}000\t{text}\n" for a, b, text in cuts)
    for name, content in [
        ("a.json", json.dumps({"text": "".join(cut[2] for cut in cuts), "segments": segments})),
        ("a.jsonl", lines(*segments)),
        ("a.tsv", table),
    ]:
        assert [texts for _, texts in read(tmp_path, content, name)] == expected


def test_descriptions_without_full_stops_are_not_fragments(tmp_path):
    steps = ["add oil", "stir", "a man opens the door and walks in"]
    rows = [
        {"video": "v", "start": 8 * n, "end": 8 * n + 8, "text": t} for n, t in enumerate(steps)
    ]
    assert read(tmp_path, lines(*rows)) == [("v", steps)]


@given(st.lists(st.integers(1, 3), min_size=12, max_size=12))
def test_fragments_of_a_few_words_are_joined_wherever_they_are_cut(tmp_path, sizes):
    words, rows, start = (
        ["Ann", "walks", "Rex", "in", "Hyde", "Park.", "He", "barks", "at", "Big", "Ben", "today."],
        [],
        0,
    )
    for size in sizes:
        rows.append(
            {
                "start": start / 3,
                "end": (start + size) / 3,
                "text": " ".join(words[start : start + size]),
            }
        )
        start += size
    assert read(tmp_path, lines(*rows))[0][1] == [
        "Ann walks Rex in Hyde Park.",
        "He barks at Big Ben today.",
    ]


def test_an_srt_with_a_byte_order_mark_keeps_its_first_cue(tmp_path):
    content = (
        "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>A dog</i> runs\r\nto the\r\n\r\n"
        "2\r\n00:00:02,100 --> 00:00:03,000\r\nPark.\r\n\r\n"
        "3\r\n00:00:04,000 --> 00:00:05,000\r\n\r\n"
        "4\r\n00:00:06,000 --> 00:00:07,000\r\n- Is 2 < 3?\r\n- Yes.\r\n"
    )
    for name in ("a.srt", "a.txt"):
        assert read(tmp_path, content, name) == [
            (name, ["A dog runs to the Park.", "Is 2 < 3?", "Yes."])
        ]


@pytest.mark.parametrize(
    "cue",
    [
        "Tom &amp; Rex<00:00:03.100><c> run</c><00:00:03.500><c> home.</c>",
        " \nTom &amp; Rex run home.",
        "\nTom &amp; Rex run home.",
        "\n\n00:03.000 --> 00:04.000\n<v Ann>Tom &amp; Rex\nrun home.</v>",
        "Tom &amp; Rex run home.\n\nNOTE not\nspoken",
    ],
)
def test_webvtt(tmp_path, cue):
    content = (
        f"WEBVTT - a title\nKind: captions\n\nSTYLE\n::cue {{ color: red }}\n\nintro\n"
        f"00:01.000 --> 00:02.000\n{A}\n\n00:00:03.000 --> 00:00:04.000 align:start\n{cue}\n\n"
        f"last cue\n00:05.000 --> 00:06.000\n{C}\n"
    )
    assert read(tmp_path, content, "a.vtt") == [("a.vtt", [A, "Tom & Rex run home.", C])]


@pytest.mark.parametrize(
    "cues",
    [
        [" \nthe dog", "the dog\n ", "the dog\nruns very", "runs very\n ", "runs very\nvery fast"],
        ["the", "the dog", "the dog runs very", "dog runs very very fast"],
    ],
)
def test_rolling_repeats_count_once(tmp_path, cues):
    content = "WEBVTT\n" + "".join(
        f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n" for n, cue in enumerate(cues)
    )
    assert read(tmp_path, content, "a.vtt")[0][1] == ["the dog runs very very fast"]


@pytest.mark.parametrize(
    ("name", "documents", "sentences"),
    [
        ("Flickr8k.token.head1000.txt", 200, 1001),
        ("captions_gigachat.jsonl", 19, 105),
        ("captions_videocaptionator.jsonl", 1, 1),
        ("coco_captions_val2017_tiny.json", 50, 250),
        ("elephantsdream_descriptions.en.vtt", 1, 66),
        ("hf_imagefolder_metadata.jsonl", 480, 480),
        ("sintel_en.srt", 1, 30),
        ("whisper_native_short.json", 1, 1),
        ("youtube_auto_manifesto.vtt", 1, 10),
    ],
)
def test_real_samples(real_data, name, documents, sentences):
    corpus = kbcomplete.Corpus(real_data / "samples" / name)
    assert (len(corpus), corpus.sentence_count) == (documents, sentences)
    text = " ".join(text for one in corpus for text in one.sentences)
    assert not any(mark in text for mark in ("-->", "<c>", ".jpg"))
    assert text.count("this audiobook is") <= 1


def test_a_folder_gives_every_format(tmp_path):
    for number, (name, content) in enumerate(SAME_CAPTIONS.items()):
        write(tmp_path / f"{number}{name}", content)
    assert [one[:2] for one in kbcomplete.Corpus(tmp_path)] == BY_VIDEO * len(SAME_CAPTIONS)
