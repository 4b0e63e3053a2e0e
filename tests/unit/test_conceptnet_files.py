import csv
import gzip
import io
from typing import NamedTuple

import pytest
from helpers import row, write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.graph.importing import conceptnet
from kbcomplete.graph.importing.assertions import MERGED, Provenance
from kbcomplete.graph.importing.conceptnet import read_assertions

ROWS = [
    row("IsA", "/c/en/dog/n/wn/animal", "/c/en/pet/n", dataset="/d/a", sources=[{"by": "/s/x"}]),
    row("IsA", "/c/en/dog", "/c/en/pet", weight=2.5, dataset="/d/b", sources=[{"by": "/s/y"}]),
    row("RelatedTo", "/c/en/dog/n", "/c/en/dog/v"),
    row("Synonym", "/c/fr/chien", "/c/en/dog"),
    row("ExternalURL", "/c/en/dog", "http://example.org/dog"),
    row("dbpedia/genus", "/c/en/dog", "/c/en/canis"),
    row("Chases", "/c/en/dog", "/c/en/cat"),
    row("AtLocation", "/c/en/machine_gun", "/c/en/war"),
    row("Synonym", "/c/enm/hound", "/c/en/dog"),
]
TEXT = "".join(ROWS)


class Read(NamedTuple):
    facts: dict
    skipped: dict
    rows: int
    digest: str


def read(folder, content, languages=("en",)):
    found = read_assertions(write(folder / "dump", content), "dump", languages)
    facts = {
        relation: {
            (found.uris[head], found.uris[tail]): found.provenances[at]
            for head, tail, at in columns.T
        }
        for relation, columns in found.by_relation()
    }
    return Read(facts, found.skipped, found.rows, found.digest())


def test_senses_merge_and_every_row_is_accounted_for(tmp_path):
    found = read(tmp_path, TEXT)
    assert found.facts == {
        "IsA": {
            ("/c/en/dog", "/c/en/pet"): Provenance(
                2.5, "/d/b", "", ("/s/x", "/s/y"), (2.5, 1.0), ("/d/b", "/d/a"), ("", "")
            )
        },
        "AtLocation": {("/c/en/machine_gun", "/c/en/war"): Provenance(1.0, "", "", ())},
    }
    assert found.rows == len(ROWS)
    assert found.skipped == {
        conceptnet.OTHER_LANGUAGE: 2,
        MERGED: 1,
        conceptnet.SELF_LOOP: 1,
        conceptnet.EXTERNAL_LINK: 1,
        conceptnet.DBPEDIA: 1,
        "with the unknown relation '/r/Chases'": 1,
    }


def test_blocks_make_no_difference_and_keep_the_line_numbers(tmp_path, monkeypatch):
    whole = read(tmp_path, TEXT)
    monkeypatch.setattr(conceptnet, "_BLOCK_BYTES", 200)
    assert read(tmp_path, TEXT) == whole
    for bad in ("oops\n", row("IsA", "/c/en/a", "/c/en/b", weight="heavy"), row("IsA", "a", "b")):
        with pytest.raises(kbcomplete.InputError, match="line 21:"):
            read(tmp_path, f"{TEXT}\n \n{TEXT}{bad}{TEXT}")


def test_other_languages_can_be_chosen(tmp_path):
    assert list(read(tmp_path, TEXT, ("en", "fr")).facts["Synonym"]) == [
        ("/c/fr/chien", "/c/en/dog")
    ]


@given(
    rows=st.permutations(ROWS),
    ending=st.sampled_from(["\n", "\r\n", "\n\n", "\n \n"]),
    packed=st.booleans(),
)
def test_order_line_ends_and_compression_make_no_difference(tmp_path, rows, ending, packed):
    content = ("\ufeff" + "".join(rows).rstrip().replace("\n", ending)).encode()
    found, clean = (
        read(tmp_path, gzip.compress(content) if packed else content),
        read(tmp_path, TEXT),
    )
    assert found == clean


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("header", [[], ["uri", "relation", "start", "end", "json"], [*"01234"]])
@pytest.mark.parametrize("has_index", [False, True])
def test_a_subset_saved_as_a_table_reads_like_the_original(tmp_path, delimiter, header, has_index):
    rows = [[n] * has_index + one.rstrip().split("\t") for n, one in enumerate(ROWS)]
    rows = [[""] * has_index + header, *rows] if header else rows
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(rows)
    assert read(tmp_path, "\ufeff" + saved.getvalue()) == read(tmp_path, TEXT)


def test_spaces_after_a_field_make_no_new_concept(tmp_path):
    assert read(tmp_path, TEXT.replace("\t", " \t")) == read(tmp_path, TEXT)


def test_every_cut_inside_a_row_or_a_gzip_stream_is_noticed(tmp_path):
    packed = gzip.compress(TEXT.encode())
    cuts = [TEXT[:end] for end in range(1, len(TEXT)) if "\n" not in TEXT[end - 1 : end + 1]]
    for content in cuts + [packed[:end] for end in range(2, len(packed))]:
        with pytest.raises(kbcomplete.InputError, match="truncated"):
            read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("head,relation,tail\n", "line 1: not a ConceptNet assertion"),
        (b"\x89PNG\r\n\x00\xff", "line 1: not a ConceptNet assertion"),
        (ROWS[0] + row("IsA", "dog", "pet"), "line 2.*/c/ concepts"),
        (ROWS[0] + row("IsA", "/c/en/", "/c/en/pet"), "line 2.*no term"),
        (row("IsA", "/c/en/a", "/c/en/b", weight="heavy") + ROWS[0], "line 1.*weight"),
        (ROWS[3], "no facts in the language en.*--language"),
    ],
)
def test_a_foreign_file_is_named_for_what_it_is(tmp_path, content, message):
    with pytest.raises(kbcomplete.InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "rows", "facts", "concepts"),
    [("english-extract.csv.gz", 520_662, 501_316, 220_237), ("official-testdata.csv", 764, 86, 88)],
)
def test_real_files(real_data, name, rows, facts, concepts):
    found = read_assertions(real_data / "conceptnet" / name, name, ("en",))
    assert (found.rows, len(found), len(found.uris)) == (rows, facts, concepts)
    if rows > 1000:  # stored models name their graph by it
        assert found.digest() == "e9afbd296d9fdef0"
