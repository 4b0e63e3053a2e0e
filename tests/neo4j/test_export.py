import csv
import gzip
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
import rdflib
from helpers import (
    BACKWARDS,
    BANJO,
    CELLO,
    KAZOO,
    NEAR,
    add_candidates,
    contents,
    decided,
    jsonl,
    kbc,
    wipe,
    write,
)
from rdflib.namespace import DCTERMS, RDF

import kbcomplete
from kbcomplete import InputError, Triple, accept, export, import_decisions, reject

ODD = Triple('o\'clock "é" <b>\\', "IsA", "c# 100%")
REVIEWER = 'a "b"\t/\U0001f600'


@pytest.fixture
def reviewed(queue):
    add_candidates(queue, [ODD])
    accept(queue, [BANJO.key, ODD.key], note="=why", reviewer=REVIEWER)
    reject(queue, CELLO.key)
    return queue


def sheet(graph, path, marks, status="pending", **saved_as):
    """Export, put `marks` into the cells of some triples, and save as a spreadsheet would."""
    export(graph, path, status=status, force=True)
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    cells = {triple.key: mark for triple, mark in marks.items()}
    with path.open("w", encoding=saved_as.pop("encoding", "utf-8"), newline="") as file:
        writer = csv.DictWriter(file, rows[0], **saved_as)
        writer.writeheader()
        writer.writerows(row | cells.get(row["key"], {}) for row in rows)
    return path


@pytest.mark.parametrize("name", ["facts.tsv", "facts.csv.gz"])
def test_conceptnets_format_loads_back(reviewed, tmp_path, name):
    assert export(reviewed, tmp_path / name) == 2
    wipe(reviewed)
    kbcomplete.load_conceptnet(reviewed, tmp_path / name)
    rows = reviewed.read("MATCH (a)-[r]->(b) RETURN a.name, type(r), b.name, r.license, r.sources")
    assert sorted(tuple(row)[:4] for row in rows) == [
        (*one, "cc:by-sa/4.0") for one in (BANJO, ODD)
    ]
    assert "/s/activity/kbcomplete/run1" in rows[0][4]


def test_json_lines_carry_provenance_and_credit(reviewed, tmp_path, own_server_environment):
    kbc("export", tmp_path / "a.jsonl.gz", "--relation", "UsedFor")
    (row,) = jsonl(gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).decode())
    assert (row["key"], row["reviewer"], row["note"]) == (BANJO.key, REVIEWER, "=why")
    assert (row["run"], row["corpus"], row["model"]) == ("run1", ["a.txt"], "model1")
    assert "Commonsense Computing Initiative" in row["credit"]


def test_n_triples_parse(reviewed, tmp_path):
    export(reviewed, tmp_path / "a.nt")
    parsed = rdflib.Graph().parse(tmp_path / "a.nt")
    banjo, used_for, music = (rdflib.URIRef(f"http://api.conceptnet.io{uri}") for uri in BANJO.uris)
    assert (banjo, used_for, music) in parsed
    assert len(list(parsed.subjects(RDF.type, RDF.Statement))) == 2
    statement = parsed.value(None, RDF.subject, banjo)
    assert str(parsed.value(statement, DCTERMS.contributor)) == REVIEWER
    assert "by-sa/4.0" in parsed.value(statement, DCTERMS.license)
    assert parsed.value(statement, DCTERMS.dateAccepted).toPython().tzinfo


def test_what_is_no_fact_is_not_exported_as_one(reviewed, tmp_path):
    for name, options, message in [
        ("a.tsv", {"status": "all"}, "accepted ones only"),
        ("a.docx", {}, "Cannot tell the format"),
        ("absent/a.csv", {}, "folder is missing"),
    ]:
        with pytest.raises(InputError, match=message):
            export(reviewed, tmp_path / name, **options)
        assert not (tmp_path / name).exists()


def test_no_cell_starts_a_formula_and_an_untouched_sheet_changes_nothing(reviewed, tmp_path):
    before, file = contents(reviewed), tmp_path / "a.csv"
    export(reviewed, file, status="all")
    rows = list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert all(row["evidence"].startswith("'=1+1") for row in rows)
    assert import_decisions(reviewed, file).changed == []
    assert contents(reviewed) == before


@pytest.mark.parametrize(
    "saved_as",
    [{}, {"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_a_marked_sheet_is_one_batch_of_decisions(queue, tmp_path, saved_as):
    marks = {
        BANJO: {"decision": " Yes", "note": "'=so, très true\nindeed"},
        CELLO: {"status": "Rejected"},
        BACKWARDS: {"decision": "accept", "head": "Rake", "tail": "shed"},
        KAZOO: {"decision": "a", "relation": "partof"},
    }
    file = sheet(queue, tmp_path / "a.csv", marks, **saved_as)
    with pytest.raises(InputError, match="--force"):
        export(queue, file, status="pending")
    import_decisions(queue, file)
    right = [BANJO, Triple("rake", "AtLocation", "shed"), Triple("kazoo", "PartOf", "instrument")]
    assert decided(queue) == dict.fromkeys(marks, "rejected") | dict.fromkeys(right, "accepted")
    assert kbcomplete.history(queue, BANJO.key)[0].note == "=so, très true\nindeed"
    assert import_decisions(queue, file).changed == []
    kbcomplete.undo(queue)
    assert decided(queue) == {}


def test_a_workbook_keeps_text_and_is_read_back(queue, tmp_path):
    export(queue, file := tmp_path / "a.xlsx", status="pending")
    assert import_decisions(queue, file).changed == []
    workbook = openpyxl.load_workbook(file)
    header, *rows = workbook.active.rows
    banjo, cello, backwards, *_ = (
        {title.value: cell for title, cell in zip(header, row, strict=True)} for row in rows
    )
    assert (banjo["evidence"].data_type, banjo["evidence"].value[:4]) == ("s", "=1+1")
    banjo["decision"].value, banjo["tail"].value, banjo["note"].value = 1, "Folk Music", 12
    cello["decision"].value, backwards["decision"].value = "True but redundant", False
    workbook.active.insert_rows(1, 2)
    workbook.create_sheet("notes", 0)["A1"] = "key"
    workbook.save(file)
    import_decisions(queue, file)
    assert decided(queue) == {
        **dict.fromkeys([BANJO, BACKWARDS], "rejected"),
        BANJO._replace(tail="folk music"): "accepted",
        CELLO: "redundant",
    }
    assert kbcomplete.history(queue, BANJO.key)[0].note == "12"
    with pytest.raises(InputError, match="damaged"):
        import_decisions(queue, write(file, file.read_bytes()[:900]))


def test_the_csv_of_kbc_candidates_reads_back(queue, tmp_path, own_server_environment):
    listed = kbc("candidates", "--format", "csv").stdout.replace("pending", "accept", 1)
    kbc("import-decisions", write(tmp_path / "a.csv", f"My review\n\n{listed},,,\nTotal,,,,,5\n"))
    assert decided(queue) == {BANJO: "accepted"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"decision": "x"}, "line 3: 'x' is no decision"),
        ({"decision": "y", "key": "knone"}, "line 3: No candidate has the key 'knone'"),
        ({"decision": "y", "head": "plum", "tail": "fruit"}, "line 3: .* other concepts"),
        ({"decision": "y", "relation": "Eats"}, "line 3: There is no relation"),
        ({"decision": "n", "key": BANJO.key}, "line 3: .* other concepts"),
        ({"decision": "n", "key": BANJO.key, "head": "", "tail": ""}, "line 3: An earlier row"),
    ],
)
def test_a_bad_row_changes_nothing(queue, tmp_path, cells, message):
    marks = {BANJO: {"decision": "y"}, CELLO: cells}
    with pytest.raises(InputError, match=message):
        import_decisions(queue, sheet(queue, tmp_path / "a.csv", marks, encoding="cp1252"))
    assert decided(queue) == {}


def test_a_sheet_changes_only_the_decisions_that_its_reviewer_saw(queue, tmp_path):
    accept(queue, BANJO.key)
    marks = {BANJO: {"decision": "reject"}, NEAR: {"decision": "reject"}}
    file = sheet(queue, tmp_path / "a.csv", marks, status="all")
    accept(queue, NEAR.key, reviewer="second")
    with pytest.raises(kbcomplete.ConflictError, match="accepted by second"):
        import_decisions(queue, file)
    assert decided(queue) == {BANJO: "rejected", NEAR: "accepted"}


def test_exports_join_conceptnets_ids_and_have_its_surface_fields(queue, tmp_path):
    cafe = Triple("café au lait", "RelatedTo", "five o'clock")
    add_candidates(queue, [cafe])
    accept(queue, cafe.key)
    export(queue, tmp_path / "a.nt"), export(queue, tmp_path / "a.tsv")
    iris = tuple(rdflib.URIRef(f"http://api.conceptnet.io{uri}") for uri in cafe.uris)
    assert iris in rdflib.Graph().parse(tmp_path / "a.nt")
    (details,) = jsonl((tmp_path / "a.tsv").read_text().split("\t")[-1])
    assert (details["surfaceStart"], details["surfaceEnd"]) == (cafe.head, cafe.tail)


def test_an_export_during_a_review_shows_one_state(queue, tmp_path):
    done = threading.Event()

    def review():
        with kbcomplete.Graph(queue.home, queue.endpoint) as own:
            while not done.is_set():
                accept(own, BANJO.key, reviewer="accepted", overrule=True)
                reject(own, BANJO.key, reviewer="rejected", overrule=True)
                kbcomplete.undo(own, [BANJO.key]), kbcomplete.undo(own, [BANJO.key])

    seen = set()
    with ThreadPoolExecutor(1) as pool:
        reviewing = pool.submit(review)
        try:
            for _ in range(60):
                export(queue, tmp_path / "a.jsonl", status="all", concept="banjo")
                (row,) = jsonl((tmp_path / "a.jsonl").read_text())
                seen.add((row["status"], row["reviewer"]))
        finally:
            done.set()
        reviewing.result()
    assert len(seen) > 1
    assert seen <= {("pending", None), ("accepted", "accepted"), ("rejected", "rejected")}


@pytest.mark.parametrize("decision", ["", "accept"])
def test_editing_an_accepted_row_corrects_it(queue, tmp_path, decision):
    accept(queue, CELLO.key, note="two\x1b\tparts")
    marks = {CELLO: {"relation": "PartOf", "decision": decision}}
    file = sheet(queue, tmp_path / "a.csv", marks, status="all")
    import_decisions(queue, file)
    assert decided(queue) == {CELLO: "rejected", CELLO._replace(relation="PartOf"): "accepted"}
    assert import_decisions(queue, file).changed == []


def test_no_note_or_edit_is_dropped_without_a_word(queue, tmp_path, caplog):
    accept(queue, BANJO.key, note="old\x1b")
    accept(queue, CELLO.key)
    marks = {CELLO: {"note": "new"}, NEAR: {"note": "unsure"}, KAZOO: {"relation": "HasA"}}
    outcome = import_decisions(queue, sheet(queue, tmp_path / "a.csv", marks, status="all"))
    assert [one.key for one in outcome.changed] == [CELLO.key]
    assert kbcomplete.history(queue, CELLO.key)[0].note == "new"
    assert "line 5, 6: a note is kept only with a decision" in caplog.text


@pytest.mark.parametrize("last_note", ["", 'a nail of 8"', '"fine"'])
def test_an_unclosed_quote_swallows_no_row(queue, tmp_path, last_note):
    text = f'key,decision,note\n{BANJO.key},a,"6 inch\n{CELLO.key},r,\n{NEAR.key},a,{last_note}\n'
    with pytest.raises(InputError, match=r"line 2: A quote .* is not closed"):
        import_decisions(queue, write(tmp_path / "a.csv", text))
    assert decided(queue) == {}


def test_a_note_is_not_cut_at_a_comma(queue, tmp_path):
    with pytest.raises(InputError, match="line 2: The row has more cells"):
        import_decisions(queue, write(tmp_path / "a.csv", f"key,decision,note\n{BANJO.key},a,b, c"))
