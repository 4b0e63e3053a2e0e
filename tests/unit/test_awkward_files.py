"""Files in the layouts that people really have. The samples are model-written."""

import contextlib
import gzip
import io
import json
import logging
import textwrap
import zipfile
from decimal import Decimal
from pathlib import Path

import pyarrow
import pytest
from helpers import jsonl, kbc, lines, read, write
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import kbcomplete

AWKWARD = Path(__file__).with_name("awkward")
EXPECTED = {
    one["file"]: one["documents"] for one in jsonl((AWKWARD / "expected.jsonl").read_text())
}
A, B, C = "A dog runs.", "It barks at the gate.", "A cat naps."
STORY = (
    "The baker lit the oven long before the sun came up over the harbour. She weighed the flour "
    "and the butter, and cracked six eggs into a wide blue bowl. By seven the first loaves were "
    "cooling on a rack beside the open window."
)


def documents(folder, content, name, **options):
    return [sentences for _, sentences in read(folder, content, name, **options)]


def in_folder(folder, files, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        write(folder / name, content)
    corpus = kbcomplete.Corpus(folder, **options)
    return [one.sentences for one in corpus], {Path(file).name for file in corpus.passed_over}


def srt(*cues):
    return "".join(
        f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 1:02},900\n{cue}\n\n"
        for n, cue in enumerate(cues)
    )


def workbook(**sheets):
    """An .xlsx file with a sheet for each list of rows."""
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        listed = "".join(f'<sheet name="{n}" r:id="{n}"/>' for n in sheets)
        book.writestr(
            "xl/workbook.xml",
            f'<workbook {space} xmlns:r="{link}"><sheets>{listed}</sheets></workbook>',
        )
        links = "".join(
            f'<Relationship Id="{n}" Type="{link}/worksheet" Target="worksheets/{n}.xml"/>'
            for n in sheets
        )
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        main = f'<Relationship Id="1" Type="{link}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        for name, rows in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/{name}.xml",
                f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>",
            )
    return file.getvalue()


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_gives_its_documents(name):
    assert [one.sentences for one in kbcomplete.Corpus(AWKWARD / name)] == EXPECTED[name]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "." in name])
def test_a_sample_reads_the_same_compressed_and_without_its_suffix(tmp_path, name):
    content = (AWKWARD / name).read_bytes()
    assert documents(tmp_path, gzip.compress(content), f"{name}.gz") == EXPECTED[name]
    assert documents(tmp_path, content, "unnamed") == EXPECTED[name]


STEPS = ["open tap", "wash pan", "wash pan", "turn tap off", "put pan on hob", "take oil"]


@pytest.mark.parametrize("steps", [STEPS, [f"{step.capitalize()}." for step in STEPS]])
@pytest.mark.parametrize("field", ["narration", "caption", "text"])
@pytest.mark.parametrize("video", [{"video_id": "v"}, {}])
def test_short_timed_descriptions_stay_apart(tmp_path, steps, field, video):
    rows = [video | {"start": n, "end": n + 0.9, field: step} for n, step in enumerate(steps)]
    assert documents(tmp_path, lines(*rows), "a.jsonl") == [steps]
    assert documents(tmp_path, json.dumps({"segments": rows}), "a.json") == [steps]
    assert documents(tmp_path, srt(*steps), "a.srt") == [steps]


@given(width=st.integers(30, 120), gap=st.sampled_from(["\n\n", "\r\n \r\n\r\n"]))
def test_a_wrapped_paragraph_is_a_document(tmp_path, width, gap):
    wrapped = textwrap.fill(STORY, width)
    whole = documents(tmp_path, STORY, "a.txt")
    assert len(whole[0]) == 3
    assert documents(tmp_path, gap.join([wrapped] * 3), "a.txt") == whole * 3
    assert documents(tmp_path, wrapped, "a.txt") == whole


def test_paragraphs_that_were_wrapped_by_hand(tmp_path):
    ragged = "The dog that lives next door barks at the postman\nevery day\nat nine.\n\n" * 2
    assert documents(tmp_path, ragged, "a.txt") == [[" ".join(ragged.split()[:14])]] * 2


@pytest.mark.parametrize(
    "captions",
    [
        [
            "a brown dog runs along the beach",
            "a black cat sleeps on the couch",
            "two men row a boat",
        ],
        ["A brown dog runs along the beach", "A black cat sleeps on the couch."],
        ["a brown dog runs along the beach .", "a black cat sleeps on the couch ."],
        ["a brown dog runs along the beach", "a black cat sleeps on the couch."],
        ["Text, images, video", "A dog, a cat, a bird"],
        ["(A dog runs.)", "A cat naps (on a sofa)."],
        ["happy, content, calm", "wet, cold, tired"],
        ["A sign with red, text, and arrows", "A dog, a cat, a bird"],
        ["10:30 is when we feed the dog", *[A] * 3],
    ],
)
def test_a_caption_a_line_loses_no_line(tmp_path, captions):
    assert documents(tmp_path, "\n".join(captions), "a.txt") == [[one] for one in captions]


@pytest.mark.parametrize(
    "cell",
    [
        *(json.dumps([A, B]), repr([A, B]), f"['{A}'\n '{B}']", f"['{A} {B}']"),
        *(f"{A};{B}", f"{A}; {B}", f"{A} ;{B};"),
    ],
)
def test_several_captions_in_a_cell(tmp_path, cell):
    quoted = cell.replace('"', '""')
    assert documents(tmp_path, f'id,caption\n1,"{quoted}"\n', "a.csv") == [[A, B]]


@pytest.mark.parametrize(
    ("field", "text", "sentences"),
    [
        ("descriptions", "a dog runs; it barks", ["a dog runs", "it barks"]),
        ("caption", "a dog runs;it barks", ["a dog runs", "it barks"]),
        ("caption", "a dog runs; it barks", ["a dog runs; it barks"]),
        ("captions", "salt &amp;pepper in a pan", ["salt &amp;pepper in a pan"]),
        ("caption", "[male] sits with [female]", ["[male] sits with [female]"]),
        ("caption", "[1]", ["[1]"]),
        ("text", "“Sit down. Stay here.” She left.", ["“Sit down.", "Stay here.”", "She left."]),
        ("text", "It was fed. Mrs. Lee fed it.", ["It was fed.", "Mrs. Lee fed it."]),
    ],
)
def test_where_a_text_is_divided(tmp_path, field, text, sentences):
    assert documents(tmp_path, lines({field: text}), "a.jsonl") == [sentences]


def test_a_sentence_a_column(tmp_path):
    table = f"image,caption_10,caption_1,caption_2\nx,{C},{A},{B}\nx,,{C},\n"
    assert documents(tmp_path, table, "a.csv") == [[A, B, C], [C]]
    assert documents(tmp_path, f"sent1,sent2\n{A},{B}\n", "a.csv") == [[A, B]]
    file = write(tmp_path / "a.csv", f"after,title,before\n{B},Dogs,{A}\n")
    options = ["--text-field", "before", "--text-field", "after", "--format", "jsonl"]
    assert jsonl(kbc("inspect", file, *options).stdout)[0]["sentences"] == [A, B]
    with pytest.raises(kbcomplete.InputError, match="no 'before' and 'later' among"):
        kbcomplete.Corpus(file, text_field=["before", "later"])


ONE, TWO = "Hang the wet coat on the", "hook by the door."
TTML = '<tt xmlns="{}" xmlns:ttp="p" ttp:tickRate="1000"><body><div>{}</div></body></tt>'
NEW_TTML = "http://www.w3.org/ns/ttml"
SAME_SPEECH = {
    "a.ssa": "[Script Info]\nScriptType: v4.00\n\n[Events]\n"
    "Comment: Marked=0,0:00:00.00,0:00:01.00,D,,0,0,0,,Timed on Monday\n"
    "Dialogue: Marked=0,0:00:00.00,0:00:01.00,D,,0,0,0,,{\\p1}m 0 0 l 9 9\n"
    f"Dialogue: Marked=0,0:00:01.00,0:00:03.00,D,Ann,0,0,0,,{{note}}{ONE}\n"
    + f"Dialogue: Marked=0,0:00:03.00,0:00:05.00,D,,0,0,0,,{TWO.replace(' ', chr(92) + 'h')}\n"
    * 2,
    "rate.sub": f"{{1}}{{1}}23.976\n{{25}}{{75}}{{y:i}}{ONE}\n{{76}}{{125}}hook|by the door.\n",
    "bare.sub": f"{{25}}{{75}}{{c:$0000ff}}{ONE}\n{{76}}{{125}}{TWO}\n",
    "viewer.sub": f"[INFORMATION]\n[TITLE]Coats\n\n00:00:01.00,00:00:03.00\n{ONE}\n\n"
    "00:00:03.00,00:00:05.00\nhook[br]by the door.\n",
    "mpl2.txt": f"[10][30]/{ONE}\n[30][50]{TWO}\n",
    "tmp.txt": f"00:00:01:{ONE}\n00:00:03:{TWO}\n",
    "whisper.txt": f"[00:01.000 --> 00:03.000]  {ONE}\n[00:03.000 --> 00:05.000]  {TWO}\n",
    "a.smi": f"<SAMI><BODY><SYNC Start=1000><P Class=EN><i>{ONE}</i>\n"
    f"<SYNC Start=3000><P>{TWO}\n<SYNC Start=5000><P>&nbsp;</BODY></SAMI>",
    "a.ttml": TTML.format(
        NEW_TTML,
        f'<p begin="1s" dur="2s">{ONE}</p>'
        '<p begin="3s" end="5s"><span>hook</span><br/>by the door.</p>',
    ),
    "ticks.xml": '<?xml version="1.0"?>\n'
    + TTML.format(
        NEW_TTML, f'<p begin="1000t" end="3000t">{ONE}</p><p begin="3000t" end="5000t">{TWO}</p>'
    ),
    "nested.ttml": TTML.format(
        NEW_TTML,
        f'<p begin="1s" end="3s">{ONE}</p><div begin="3s" end="5s"><div><p>{TWO}</p></div></div>',
    ),
    "frames.dfxp": TTML.format(
        "http://www.w3.org/2006/10/ttaf1",
        f'<p begin="00:00:01:00" end="00:00:03:12">{ONE}</p>'
        f'<p begin="00:00:03:13" end="00:00:05:00">{TWO}</p>',
    ),
    "negative.srt": f"1\n-00:00:01,500 --> 00:00:03,000\n{ONE}\n\n2\n00:00:03 --> 00:00:05\n{TWO}",
    "shifted.srt": f"1\n00:00:-1,-50 --> 00:00:03,000\n{ONE}\n2\n0:00:03.0->0:00:05.0 X1:4\n{TWO}",
    "one-line.srt": f"00:00:01,000 --> 00:00:03,000 {ONE}\n00:00:03,000 --> 00:00:05,000 {TWO}",
    "short.srt": f"00:01 --> 00:03\n{ONE}\n\n00:03 --> 00:05\n{TWO}\n\n3\n",
    "cpp.json": json.dumps(
        {
            "model": {"type": "base"},
            "transcription": [
                {
                    "timestamps": {"from": f"00:00:0{n},000", "to": f"00:00:0{n + 2},000"},
                    "offsets": {"from": 1000 * n, "to": 1000 * n + 2000},
                    "text": f" {text}",
                    "tokens": [{"text": "[_BEG_]"}],
                }
                for n, text in [(1, ONE), (3, TWO)]
            ],
        }
    ),
    "lists.jsonl": lines({"video_id": "v", "start": [3, 1], "end": [5, 3], "text": [TWO, ONE]}),
    "lists.json": json.dumps({"timestamps": [[1, 3], [3, 5]], "texts": [ONE, TWO]}),
    "lists.csv": f'id,start,end,text\nv,"[1, 3]","[3, 5]","{[ONE, TWO]}"\n',
    "whisper.tsv": f"start\tend\ttext\n1000\t3000\t{ONE}\n3200\t5000\t{TWO}\n",
    "gap.tsv": f"start\tend\ttext\n1 000\t2 000\tHang the wet\n#N/A\t\tcoat on the\n"
    f"3 000\t5 000\t{TWO}",
    "a.xlsx": workbook(cues=[["start", "end", "text"], [1, 3, ONE], [3, 5, TWO]]),
}


@pytest.mark.parametrize("name", SAME_SPEECH)
def test_every_transcript_gives_the_same_sentence(tmp_path, name):
    assert documents(tmp_path, SAME_SPEECH[name], name) == [[f"{ONE} {TWO}"]]


@pytest.mark.parametrize(
    ("cues", "sentences"),
    [
        (["<v Ann>sit on the", "<v Ann>sofa", "<v.loud Bob>why me"], ["sit on the sofa", "why me"]),
        (["speaker_0: Sit down (laughs)."], ["Sit down."]),
        (["**Sit down**"], ["**Sit down**"]),
        (["10:30 -> feed the dog"], ["10:30 -> feed the dog"]),
        (["Lunch is at", "12:30 --> 13:00"], ["Lunch is at 12:30 --> 13:00"]),
        (["It dates from", "1984"], ["It dates from 1984"]),
        (["Hang it...", "...on the hook."], ["Hang it on the hook."]),
        (
            ["Hang it…", "on the hook.", "So...", "What now?"],
            ["Hang it on the hook.", "So...", "What now?"],
        ),
        (["HANG IT...", "ON THE HOOK.", ">> THANK YOU."], ["HANG IT ON THE HOOK.", "THANK YOU."]),
        (
            ["Ann Lee: Hang it on the", "Ann Lee: hook.", "Speaker 2: Yes."],
            ["Hang it on the hook.", "Yes."],
        ),
        (["- MAN #2 (off): Sit down\n- [sighs] Why me"], ["Sit down", "Why me"]),
        (
            ["Hang it on the", "[door\ncreaks]", "♪ la la ♪", "*sighs*", "Done."],
            ["Hang it on the", "Done."],
        ),
        (["Remember: salt\\hcomes last &amp; slowly."], ["Remember: salt comes last & slowly."]),
        (['<font color="red">[SPEAKER_00]: Sit (laughs) down.</font>'], ["Sit down."]),
    ],
)
def test_only_the_spoken_sentences_are_kept(tmp_path, cues, sentences):
    assert documents(tmp_path, srt(*cues), "a.srt") == [sentences]
    rows = [{"start": 2 * n, "end": 2 * n + 1.9, "text": cue} for n, cue in enumerate(cues)]
    assert documents(tmp_path, json.dumps({"segments": rows}), "a.json") == [sentences]


def test_a_transcript_without_times_is_cleaned_too(tmp_path):
    spoken = ["[Music]", f"COOK: {A}", f"BAKER: (laughs) {C}"]
    assert documents(tmp_path, "\n".join(spoken), "a.txt") == [[A], [C]]
    assert documents(tmp_path, lines({"transcript": "\n".join(spoken)}), "a.jsonl") == [[A, C]]
    rows = [{"video_id": "v", "start": 9 * n, "text": one} for n, one in enumerate(spoken)]
    assert documents(tmp_path, lines(*rows), "a.jsonl") == [[A, C]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.lrc", f"[ti:Dogs]\n[00:01.20]{A}\n[00:04.50]{B}"),
        ("a.txt", f"0:01\n{A}\n0:04\n{B}"),
        ("a.txt", f"Speaker 1  0:01\n{A}\n\nSpeaker 2  0:04\n{B}"),
        ("a.txt", f"AO8RW 0.0 6.9##{A}\nAO8RW 7.0 9.5##{B}"),
        ("a.txt", f"1.5\t3.25\t{A}\n4.0\t6.0\t{B}"),
        ("a.scc", "Scenarist_SCC V1.0\n\n00:00:01:00\t94ae 9420\n\n00:00:03:00\t942c 942c"),
        ("a.srv3", f'<timedtext format="3"><body><p t="0" d="9">{A}</p></body></timedtext>'),
        ("a.xml", f'<?xml version="1.0"?>\n<transcript>\n{A}\n{B}\n{C}\n</transcript>'),
        ("a.txt", f"{{\\rtf1\\ansi\n{A}\n{B}}}"),
        ("a.TextGrid", 'File type = "ooTextFile"\n\nxmin = 0\nxmax = 2.3\ntext = "a dog"'),
        ("a.ttml", '<!DOCTYPE tt [<!ENTITY a "b">]>' + TTML.format(NEW_TTML, "<p>&a;</p>")),
        ("a.ttml", TTML.format(NEW_TTML, "<p>")),
        ("a.csv", "Warm, content, and sleepy\nThe dog, wet, cold\n"),
        ("a.sub", f"{{25}}{{75}}{A}\n{B}"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, name, content):
    with pytest.raises(kbcomplete.InputError, match=f"{name}, "):
        read(tmp_path, content, name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_encodings(tmp_path, encoding):
    text = "It\u2019s a café \u2013 €5."
    for name, content in [("a.csv", f"id,text\r\n1,{text}\r\n"), ("a.srt", srt(text)), ("a", text)]:
        assert documents(tmp_path, content.encode(encoding), name) == [[text]]
    # The accent comes after the first block that is read.
    long = (f"{'dog ' * 50}runs.\r\n" * 6000 + text).encode(encoding)
    found = read(tmp_path, long, "a.txt")
    assert (len(found), found[-1]) == (6001, ("6001", [text]))


CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "What is it?"}]},
    {"role": "assistant", "content": [{"type": "text", "text": A}]},
    {"role": "user", "content": "And then?"},
    {"role": "assistant", "content": B},
]
SAME_DOCUMENTS = {
    "chat.jsonl": lines({"messages": CHAT}, {"messages": [CHAT[3], CHAT[4] | {"content": C}]}),
    "turns.jsonl": lines(CHAT, [CHAT[3], CHAT[4] | {"content": C}]),
    "turns.json": json.dumps([CHAT, [CHAT[3], CHAT[4] | {"content": C}]]),
    "chat.csv": f"id,role,content\n1,user,Hi\n1,assistant,{A}\n1,assistant,{B}\n2,assistant,{C}\n",
    "keyed.json": json.dumps({"a.jpg": [A, B], "b.jpg": C, "c.jpg": None}),
    "named.json": json.dumps({"dog": [A, B], "cat": C}),
    "pairs.jsonl": lines(
        {"texts": [{"user": "What?", "assistant": one} for one in (A, B)]},
        {"texts": [{"user": "What?", "assistant": C}]},
    ),
    "keyed.jsonl": lines({"v1": f"{A} {B}"}, {"v2": C}),
    "url.json": json.dumps(
        {
            "one": {"id": 0, "video_url": "u", "annotations": [{"sentence": A}, {"sentence": B}]},
            "two": {"id": 0, "video_url": "u", "caption": C},
        }
    ),
    "columns.json": json.dumps(
        {"image_id": {"0": 1, "1": 1, "2": 2}, "caption": {"0": A, "1": B, "2": C}}
    ),
    "split.json": json.dumps({"columns": ["id", "text"], "data": [["a", A], ["a", B], ["b", C]]}),
    "lists.json": json.dumps({"video_id": ["a", "b", "a"], "caption": [A, C, B]}),
    "names.csv": f"Clip Name,caption\na,{A}\nb,{C}\na,{B}\n",
    "book.xlsx": workbook(
        notes=[["Made on Monday"]],
        train=[["Captions"], [], ["image_id", "caption"], [7, A], ["7", B]],
        test=[["caption"], [C]],
    ),
}


@pytest.mark.parametrize("name", SAME_DOCUMENTS)
def test_every_layout_gives_the_same_documents(tmp_path, name):
    assert documents(tmp_path, SAME_DOCUMENTS[name], name) == [[A, B], [C]]


def test_an_error_lists_inner_fields(tmp_path):
    content = json.dumps([{"id": 1, "boxes": [{"x": 1, "blurb": A}, {"x": 2, "blurb": B}]}])
    with pytest.raises(kbcomplete.InputError, match=r"'boxes'.*'blurb'.*--text-field"):
        read(tmp_path, content, "a.json")
    assert documents(tmp_path, content, "a.json", text_field="blurb") == [[A, B]]


@pytest.mark.parametrize(
    "missing", ["N/A", "#NAME?", "#N/A", "#REF!", "null", "NaN", "-", "1,2E+15"]
)
def test_a_missing_id_groups_nothing(tmp_path, missing):
    table = f"video_id;start;caption\n{missing};1;{A}\n{missing};2;{C}\n"
    assert documents(tmp_path, table, "a.csv") == [[A], [C]]


def test_lines_above_a_header_and_sheets_without_text_are_named(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        read(tmp_path, f"My captions\nid,text\n1,{A}\n", "a.csv")
        read(tmp_path, f"My film\n\n{srt(A)}", "a.srt")
        read(tmp_path, SAME_DOCUMENTS["book.xlsx"], "a.xlsx")
    assert all(name in caplog.text for name in ("My captions", "My film", "'notes'", "Captions"))


def test_a_download_folder_gives_each_caption_once(tmp_path, caplog):
    parquet.write_table(pyarrow.table({"caption": [C]}), shard := io.BytesIO())
    side_files = {
        "Dogs [x1].info.json": json.dumps({"id": "x1", "description": "Subscribe now."}),
        "Dogs [x1].description": "Subscribe now.",
        "Dogs [x1].de.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\nEin Hund läuft.",
        "Dogs [x1].en-orig.srt": srt("a dog runs"),
        "Dogs [x1].mp4": b"\0\0",
        "README.txt": "These are my downloads.",
        "config.json": json.dumps({"size": 256}),
        "00000.parquet": shard.getvalue(),
        "00000_stats.json": json.dumps({"count": 1}),
        "talk.txt": f"{ONE}\n{TWO}\n",
        "talk.tsv": SAME_SPEECH["whisper.tsv"],
    }
    files = {"00000/0.txt": C, "Dogs [x1].en.srt": srt(A), "talk.srt": srt(ONE, TWO)}
    with caplog.at_level(logging.WARNING):
        found = in_folder(tmp_path, side_files | files)
    assert found == ([[C], [A], [f"{ONE} {TWO}"]], set(side_files))
    assert all(name in caplog.text for name in side_files)


def test_a_folders_long_text_file_is_still_a_caption_a_line(tmp_path):
    found, _ = in_folder(tmp_path, {"a.txt": f"{A}\n{B}\n", "b.txt": f"{C}\n" * 30})
    assert found == [[A, B], *[[C]] * 30]


def test_a_folder_with_no_captions_gives_the_cause(tmp_path):
    with pytest.raises(kbcomplete.InputError, match=r"a\.csv, line 1: no text.*'blurb'"):
        in_folder(tmp_path, {"a.csv": "id,blurb\n1,A dog.\n"})


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", f"image_name| comment_number| comment\n1| 0| {A}\n2| 4   {B}\n3| 0| {C}\n", 3),
        ("a.csv", f'id,text\n1,{A}\n2,"{B}\n3,"{C}"\n', 3),
        ("a.csv", f'id,text\n1,{A}\n2,"{B}\n3,{C}\n', 3),
        ("a.jsonl", f'{{"text": "{A}"}}\n{{"text": "It\n{{"text": "{C}"}}\n', 2),
        ("a.jsonl", f'{{"text": "It,\n{{"text": "{A}"}}\n{{"text": "{C}"}}\n', 1),
        ("a.jsonl", lines({"text": A}, {"text": 5}, {"text": C}), 2),
        ("a.jsonl", lines({"text": A}, {"body": B}, {"text": C}), 2),
        ("a.token", f"a.jpg#0 {A}\n{B}\nb.jpg#0 {C}\n", 2),
        ("a.srt", srt(A, B, C).replace("00:00:03,900", "00:0x"), 6),
    ],
)
def test_one_bad_row_is_named_or_skipped_and_counted(tmp_path, name, content, line):
    file = write(tmp_path / name, content)
    with pytest.raises(kbcomplete.InputError, match=f"line {line}: .*--skip-bad-rows"):
        kbcomplete.Corpus(file)
    corpus = kbcomplete.Corpus(file, skip_bad_rows=True)
    assert ([text for one in corpus for text in one.sentences], corpus.skipped_rows) == ([A, C], 1)


def test_skipping_says_how_many_and_hides_no_wrong_field(tmp_path):
    file = write(tmp_path / "a.jsonl", lines({"text": A}, {"text": 5}, {"text": 6}))
    shown = kbc("inspect", file, "--skip-bad-rows", "--format", "jsonl")
    assert "skipped 2 bad rows. The first is line 2" in shown.stderr
    with pytest.raises(kbcomplete.InputError, match="no 'body' among"):
        kbcomplete.Corpus(file, text_field="body", skip_bad_rows=True)


@pytest.mark.parametrize("ids", [[b"a", b"b"], [b"\xff", b"\xfe"], [Decimal(1), Decimal(2)]])
def test_parquet_as_other_programs_write_it(tmp_path, ids):
    columns = {
        "Video ID": [ids[0], *ids],
        "image_file": [b"\xff"] * 3,
        "start": pyarrow.array([9000, 2000, 0], pyarrow.duration("ms")),
        "Caption": pyarrow.array([B.encode(), A.encode(), C.encode()]),
        "image": [{"bytes": b"\xff", "path": "x"}] * 3,
    }
    parquet.write_table(pyarrow.table(columns), file := io.BytesIO())
    assert documents(tmp_path, file.getvalue(), "a.parquet") == [[A, B], [C]]
    parquet.write_table(pyarrow.table({"text": [1]}), file := io.BytesIO())
    with pytest.raises(kbcomplete.InputError, match="row 1: the text must be a string"):
        read(tmp_path, file.getvalue(), "a.parquet")


@given(data=st.data(), name=st.sampled_from(sorted(SAME_SPEECH | SAME_DOCUMENTS)))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path, data, name):
    content = (SAME_SPEECH | SAME_DOCUMENTS)[name]
    content = content if isinstance(content, bytes) else content.encode()
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.sampled_from([0, 1, 5, 10_000]))
    junk = data.draw(
        st.sampled_from([b"", b"\n", b'"', b"-", b"9" * 400, b"\xff", b"[]", b"\\ud800"])
    )
    with contextlib.suppress(kbcomplete.InputError):
        assert all(documents(tmp_path, content[:start] + junk + content[end:], name))
