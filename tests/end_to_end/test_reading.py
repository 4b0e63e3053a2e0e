"""Stated facts, from a file of captions to the graph and every view of it."""

import csv
import io
import json

import pytest
from helpers import contents, jsonl, kbc, lines, load_triples, write

import kbcomplete
from kbcomplete import EvidenceSource, Triple, list_candidates, mine
from kbcomplete.demo import CAPTIONS
from kbcomplete.embeddings.encoder_names import QUICK_JUDGE
from kbcomplete.judge.judge import Judge
from kbcomplete.mining import pipeline
from kbcomplete.review.card import card_of

TOFU = Triple("tofu", "MadeOf", "soybean")


def found_in(graph, folder, *sentences, name="a.txt", **options):
    corpus = write(folder / name, "\n".join(sentences))
    found = mine(graph, corpus, **{"min_confidence": 0} | options).candidates
    return {" ".join(one.triple): one for one in found}


def test_one_plain_statement_is_enough_and_a_false_one_is_not(trained, tmp_path):
    true = {
        "Tofu is made of soybeans.": "tofu MadeOf soybean",
        "Paneer is a kind of cheese.": "paneer IsA cheese",
        "A zester is used for grating lemons.": "zester UsedFor grating lemon",
        "Beavers live in rivers.": "beaver AtLocation river",
    }
    false = ["Pillows are made of granite.", "Never keep bread in the fridge.", "Cows can fly."]
    found = found_in(trained, tmp_path, *true, *false, judge=QUICK_JUDGE, min_confidence=None)
    assert {one.evidence[0]: name for name, one in found.items() if one.basis == "stated"} == true
    assert found["tofu MadeOf soybean"].proposed == ["tofu", "soybean"]

    before = contents(trained)
    again = found_in(trained, tmp_path, *true, *false, judge=QUICK_JUDGE, min_confidence=None)
    assert again == found and contents(trained) == before
    kbcomplete.accept(trained, TOFU.key)
    assert "tofu MadeOf soybean" not in found_in(trained, tmp_path, "Tofu is made from soybeans.")


def test_nothing_is_proposed_about_a_typing_error(trained, tmp_path):
    load_triples(trained, tmp_path, [("blendr", "IsA", "machine")])
    usual = [f"Cook {n} has soda, a blender, a pinata and a skillet." for n in range(24)]
    slips = [f"Cook {n} has a skilet, an egg and an s." for n in range(5)]
    said = ["Skilets are made of iron.", "A skillte is used for frying eggs."]
    rare = [
        "Soba is made of buckwheat.",
        "A piñata is made of paper.",
        "A blendr is made of steel.",
    ]
    corpus = write(
        tmp_path / "a.jsonl", lines(*({"text": one} for one in usual + slips + said + rare))
    )
    ends = {end for one in mine(trained, corpus, min_confidence=0).candidates for end in one.triple}
    assert ends >= {"soba", "piñata", "blendr"} and not ends & {"skilet", "skilets", "skillte"}


def test_every_view_has_the_basis_and_the_clip(trained, tmp_path, own_server_environment):
    rows = [
        {"video_id": "=v1", "start": 3, "end": 9, "caption": "Tofu is made of soybeans."},
        {"video_id": "v2", "start": 0, "end": 4, "caption": "Banjo and music."},
    ]
    corpus = write(tmp_path / "clips.jsonl", lines(*rows))
    printed = kbc("mine", "--corpus", corpus, "--min-confidence", 0, "--format", "jsonl").stdout
    source = {"file": "clips.jsonl", "document": "=v1", "start": 3, "end": 9}
    (stated,) = jsonl(kbc("candidates", "--basis", "stated", "--format", "jsonl").stdout)
    assert (stated["key"], stated["basis"], stated["sources"]) == (TOFU.key, "stated", [source])
    assert stated in jsonl(printed)
    assert [one.head for one in list_candidates(trained, basis="inferred")] == ["banjo"]
    assert " stated " in kbc("candidates").stdout

    (tofu,) = list_candidates(trained, basis="stated")
    shown = str(card_of(tofu, kbcomplete.RELATIONS, trained))
    assert "stated" in shown and "clips.jsonl, =v1 at 3-9" in shown
    assert len(kbcomplete.accept(trained, basis="stated").changed) == 1
    for name in ("a.csv", "a.jsonl", "a.tsv", "a.nt"):
        kbcomplete.export(trained, tmp_path / name)
        assert "stated" in (tmp_path / name).read_text()
    (row,) = csv.DictReader(io.StringIO((tmp_path / "a.csv").read_text()))
    assert row["sources"] == "clips.jsonl, =v1 at 3-9"
    assert json.loads((tmp_path / "a.jsonl").read_text())["sources"] == [source]
    with pytest.raises(kbcomplete.InputError, match="no basis 'said'"):
        list_candidates(trained, basis="said")


def test_a_released_candidate_that_is_stated_later_shows_that_evidence_first(trained, tmp_path):
    found_in(trained, tmp_path, "A peach and some fruit.", relations="IsA")
    trained.write("MATCH ()-[c:CANDIDATE]->() REMOVE c.basis, c.sources")
    (old,) = list_candidates(trained, basis="inferred")
    assert (old.basis, old.sources) == ("inferred", [None])
    found_in(trained, tmp_path, "Peaches are a kind of fruit.", name="b.txt")
    (new,) = list_candidates(trained)
    assert (new.key, new.basis, new.support) == (old.key, "stated", 2)
    assert new.evidence == ["Peaches are a kind of fruit.", *old.evidence]
    assert new.sources == [EvidenceSource("b.txt", "1"), None]


def test_only_the_raw_ranking_keeps_denials_and_parts_of_phrases(trained, tmp_path):
    text = ["Never keep bread in the fridge.", "Horse chestnuts are in the barn owl box."]
    pairs = {frozenset(["bread", "fridge"]), frozenset(["horse", "barn"])}

    def met(**options):
        found = found_in(trained, tmp_path, *text, dry_run=True, **options).values()
        return pairs & {frozenset([one.head, one.tail]) for one in found}

    assert (met(), met(unfiltered=True)) == (set(), pairs)


def test_only_a_statement_gives_a_linked_pair_a_second_relation(trained, tmp_path):
    load_triples(trained, tmp_path, [("piston", "AtLocation", "engine")])
    assert found_in(trained, tmp_path, "A piston and an engine.") == {}
    assert list(found_in(trained, tmp_path, "A piston is part of an engine.")) == [
        "piston PartOf engine"
    ]


def test_repeats_of_known_and_of_queued_facts_are_left_out(trained, tmp_path):
    known = [("lutes", "UsedFor", "playing music"), ("yak", "IsA", "ox"), ("ox", "IsA", "beast")]
    load_triples(trained, tmp_path, [*known, ("lute", "MadeOf", "wood")])
    repeats = ["A lute is used for playing.", "Lutes are used to play music.", "A yak is a beast."]
    twins = ["Kefir is kept in a fridge.", "Kefir is kept in refrigerators."]
    found = found_in(trained, tmp_path, *repeats, *twins, basis="stated")
    assert [name for name in found if not name.startswith("music Rec")] in (
        ["kefir AtLocation fridge"],
        ["kefir AtLocation refrigerator"],
    )
    assert (
        found_in(
            trained, tmp_path, "Kefir is found in fridges.", "Kefir is in a refrigerator."
        ).keys()
        <= found.keys()
    )


def test_events_are_spelled_as_the_graph_spells_them(trained, tmp_path):
    load_triples(trained, tmp_path, [("cracking eggs", "Causes", "mess")])
    recipes = ["Crack an egg. Beat the egg.", "He cracks the eggs. Then he beats the eggs well."]
    found = found_in(trained, tmp_path, *recipes, relations="HasPrerequisite", basis="stated")
    assert {name: one.evidence for name, one in found.items()} == {
        "beat egg HasPrerequisite cracking eggs": recipes
    }
    assert found_in(trained, tmp_path, *recipes, new_concepts=False, basis="stated") == {}


def test_review_can_begin_after_the_first_round_and_a_stopped_mine_goes_on(trained, monkeypatch):
    def verdicts(_judge, triples, _relations):
        waiting = list_candidates(trained)
        seen.append(len(waiting))
        if len(waiting) > 30 and stops:
            kbcomplete.reject(trained, waiting[0].key)
            raise KeyboardInterrupt
        return [9.0] * len(triples)

    monkeypatch.setattr(pipeline, "_FIRST_ROUND", 20)
    monkeypatch.setattr("kbcomplete.mining.mine.open_judge", lambda *_: judge)
    judge, seen, stops = object.__new__(Judge), [], False
    vars(judge).update(name="a", identity="a", screener=None, statement_screener=None)
    monkeypatch.setattr(Judge, "verdicts", verdicts)
    whole = {one.key for one in mine(trained, CAPTIONS, dry_run=True).candidates}
    stops = True
    with pytest.raises(KeyboardInterrupt):
        mine(trained, CAPTIONS)
    assert 0 < sorted(set(seen))[1] <= 20 and len(list_candidates(trained)) < len(whole)
    stops = False
    mine(trained, CAPTIONS)
    assert (
        len(list_candidates(trained, status="rejected")) == len(kbcomplete.list_runs(trained)) == 1
    )
    stored = {one.key for one in list_candidates(trained, status="all")}
    assert len(stored & whole) > 0.95 * len(stored | whole)


def test_a_first_mine_of_a_text_that_names_no_concept(sample, tmp_path, short_training):
    assert list(found_in(sample, tmp_path, "Tofu is made of soybeans.")) == ["tofu MadeOf soybean"]
