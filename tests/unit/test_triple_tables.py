"""Tables of triples, as people save them."""

import csv
import gzip
import io
import json
import zipfile

import pandas
import pytest
from helpers import lines, write
from hypothesis import given
from hypothesis import strategies as st

from kbcomplete import Candidate, InputError, Triple
from kbcomplete.corpus.triple_tables import read_triples

ROWS = [("café", "UsedFor", "eating"), ("dog", "IsA", "pet"), ("dog", "IsA", "pet")]
NAMES = ("head", "relation", "tail")
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def triples(source):
    return [row.triple for row in read_triples(source)]


def table(header, delimiter=",", rows=ROWS):
    return "".join(delimiter.join(row) + "\r\n" for row in [*([header] if header else []), *rows])


def workbook(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet = f'<table:table table:name="facts">{body}</table:table>'
        archive.writestr("content.xml", f"<office:document>{sheet}</office:document>")
    return content.getvalue()


FILES = {
    "plain.csv": table(NAMES),
    "excel.csv": table(("Head", "Relation", "Tail"), ";").encode("cp1252"),
    "unicode.txt": table(NAMES, "\t").encode("utf-16"),
    "titled.csv": "\ufeff\nMy facts\n" + table(("subject", "predicate", "object")),
    "pandas.csv": pandas.DataFrame(RECORDS)[["tail", "head", "relation"]].to_csv(),
    "bare.tsv.gz": gzip.compress(table(None, "\t").encode()),
    "other_names.csv": table(("from", "link", "to")),
    "cn100k.txt": table(None, "\t", [(r, h, t, "1") for h, r, t in ROWS]),
    "rows.jsonl": lines(*RECORDS),
    "lists.jsonl": lines(*ROWS),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"triples": ROWS}),
    "frame.parquet": pandas.DataFrame(RECORDS).to_parquet(),
    "book.ods": workbook([NAMES, *ROWS]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_rows(tmp_path, name):
    assert triples(write(tmp_path / name, FILES[name])) == ROWS


def test_rows_in_memory():
    candidates = [Candidate("key", *row, 0.5, "pending", 1, []) for row in ROWS]
    for source in (pandas.DataFrame(RECORDS), RECORDS, iter(ROWS), candidates):
        assert triples(source) == ROWS
    gaps = pandas.DataFrame({"head": [None, "nan"], "relation": ["IsA", None], "tail": [7, 8]})
    assert triples(gaps) == [("", "IsA", "7"), ("nan", "", "8")]


CELLS = st.text('ab ,;"\té', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.builds(Triple, CELLS, CELLS, CELLS), max_size=5))
def test_any_cells_come_back_in_order(tmp_path, rows):
    csv.writer(text := io.StringIO()).writerows([NAMES, *rows])
    assert triples(write(tmp_path / "a.csv", text.getvalue())) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("from,to,link\ndog,pet,IsA\n", r"line 1: it needs the columns head.*'link'"),
        ("relation,tail,weight\nIsA,pet,1\n", "it needs the columns"),
        ("head,relation,weight\ndog,IsA,1\n", "it needs the columns"),
        ("\n", "is empty"),
        ("A dog barks.\n", "it needs the columns"),
        ("head,relation,tail\ndog,IsA,pet\ndog,IsA\n", "line 3: 2 cells where the header has 3"),
        ('{"head": "dog", "tail": "pet"}', r"it needs the columns.*'tail'"),
        ('{"head": "dog", "relation": "IsA", "tail": ["pet"]}', "must be one text"),
        ('{"head": "dog", "relation": "IsA", "tail": "pet"}\n{"he', "line 2: not JSON"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_triples(write(tmp_path / "a.txt", content))
    assert "a.txt" in str(refusal.value) and "--" not in str(refusal.value)
