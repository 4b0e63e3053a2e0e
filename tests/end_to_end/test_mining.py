import csv
import io
import json
from dataclasses import asdict

import pytest
from helpers import contents, jsonl, kbc, load_triples, write

import kbcomplete
from kbcomplete import Triple
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.mining.stages import score as scoring

BANJO = Triple("banjo", "UsedFor", "music")


def triples(candidates):
    return [Triple(one.head, one.relation, one.tail) for one in candidates]


def test_the_demo_makes_sense_and_leaves_the_users_graph_alone(demo_run):
    home, done = demo_run
    found = {Triple(row["head"], row["relation"], row["tail"]) for row in jsonl(done.stdout)}
    true_and_missing = {
        BANJO,
        *(Triple(thing, "IsA", "instrument") for thing in ("banjo", "cello", "trombone")),
        *(Triple(thing, "UsedFor", "music") for thing in ("clarinet", "trombone")),
        *(Triple(thing, "CapableOf", "swim") for thing in ("dolphin", "swan")),
        *(Triple("rake", "AtLocation", "shed"), Triple("screwdriver", "IsA", "tool")),
        *(Triple("peach", "IsA", "fruit"), Triple("skirt", "IsA", "clothing")),
        *(Triple("puppy", "IsA", "pet"), Triple("armchair", "IsA", "furniture")),
        *(Triple("motorcycle", "AtLocation", "road"), Triple("muffin", "MadeOf", "flour")),
    }
    # Training on so small a graph rounds differently on each processor, which moves single ranks.
    assert len(found & true_and_missing) >= 10 and len(found) < 220
    assert "/browser/?dbms=" in done.stderr
    assert (home / "demo" / "password").read_text() not in done.stderr + done.stdout
    assert [path.name for path in home.iterdir()] == ["demo"]


def test_candidates_are_written_once_with_their_evidence(trained):
    first = kbcomplete.mine(trained, CAPTIONS)
    assert first.added == len(first.candidates) > 50
    stored = kbcomplete.list_candidates(trained)
    assert {one.key: one for one in stored} == {one.key: one for one in first.candidates}
    assert sorted(stored, key=lambda one: -one.confidence) == stored
    banjo = stored[triples(stored).index(BANJO)]
    assert banjo.evidence == ["He plays fast music on the banjo while a friend strums a guitar."]
    assert (banjo.key, banjo.support, banjo.status) == ("ksv2yo5gzq2nq", 1, "pending")

    before = contents(trained)
    second = kbcomplete.mine(trained, CAPTIONS)
    assert (second.added, second.candidates) == (0, first.candidates)
    assert contents(trained) == before


def test_another_corpus_adds_evidence(trained, tmp_path):
    kbcomplete.mine(trained, CAPTIONS)
    kbcomplete.mine(trained, write(tmp_path / "a.txt", "Banjo and music.\nMusic on banjos."))
    (banjo,) = kbcomplete.list_candidates(trained, concept="Banjo", relations=["usedfor"])
    assert banjo.support == 3
    assert banjo.evidence[1:] == ["Banjo and music.", "Music on banjos."]


@pytest.mark.parametrize("status", ["rejected", "accepted"])
def test_mining_and_loading_undo_no_decision(trained, sample_file, status):
    kbcomplete.mine(trained, CAPTIONS)
    trained.write(
        "MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = $to", key=BANJO.key, to=status
    )
    kbcomplete.load_conceptnet(trained, sample_file)
    for unfiltered in (False, True):
        assert BANJO not in triples(
            kbcomplete.mine(trained, CAPTIONS, unfiltered=unfiltered).candidates
        )
    assert triples(kbcomplete.list_candidates(trained, status=status)) == [BANJO]


def test_the_raw_ranking_has_every_unknown_triple_once(trained, tmp_path, monkeypatch):
    before, file = contents(trained), tmp_path / "all.jsonl"
    text = write(tmp_path / "a.txt", "A violin and a cello.\nThe violin is an instrument.")
    raw = {"unfiltered": True, "min_confidence": 0, "dry_run": True}
    ranked = kbcomplete.mine(trained, text, output=file, **raw).candidates
    pairs = [("violin", "cello"), ("violin", "instrument")]
    expected = {
        Triple(head, relation.name, tail).canonical()
        for pair in pairs
        for head, tail in (pair, pair[::-1])
        for relation in kbcomplete.RELATIONS
    }
    assert sorted(triples(ranked)) == sorted(expected - {("violin", "IsA", "instrument")})
    assert jsonl(file.read_text()) == list(map(asdict, ranked))
    assert contents(trained) == before

    # Keeping only the best while scoring loses none of them.
    monkeypatch.setattr(scoring, "_PAIRS_A_BATCH", 50)
    monkeypatch.setattr(scoring, "PAIRS_AT_ONCE", 1200)
    whole = kbcomplete.mine(trained, CAPTIONS, top=10**6, **raw).candidates
    assert kbcomplete.mine(trained, CAPTIONS, top=25, **raw).candidates == whole[:25]


def test_the_default_filters(trained, tmp_path):
    extra = [
        ("violins", "FormOf", "violin"),
        ("cellos", "FormOf", "cello"),
        ("woman", "IsA", "adult"),
    ]
    load_triples(
        trained,
        tmp_path,
        [*extra, ("old banjo", "MadeOf", "wood"), ("banjo", "RelatedTo", "music")],
    )
    text = (
        "Violins are instruments.\nCellos are instruments.\nAn old banjo is a banjo.\n"
        "A woman is in the kitchen.\nA banjo and music."
    )
    found = triples(
        kbcomplete.mine(trained, write(tmp_path / "a.txt", text), min_confidence=0).candidates
    )
    assert sorted((head.removesuffix("s"), relation, tail) for head, relation, tail in found) == [
        BANJO,
        ("cello", "IsA", "instrument"),
    ]


def test_nothing_is_proposed_as_a_kind_of_its_known_opposite(trained, tmp_path):
    text = write(tmp_path / "a.txt", "A peach is a fruit.")

    def proposed():
        found = kbcomplete.mine(trained, text, relations="IsA", min_confidence=0, dry_run=True)
        return triples(found.candidates)

    assert proposed() == [("peach", "IsA", "fruit")]
    load_triples(trained, tmp_path, [("fruit", "DistinctFrom", "peach")])
    assert proposed() == []


def test_selection(trained):
    found = kbcomplete.mine(trained, CAPTIONS, relations=["IsA"], top=7, dry_run=True).candidates
    assert [one.relation for one in found] == ["IsA"] * 7
    found = kbcomplete.mine(trained, CAPTIONS, min_confidence=0.6, dry_run=True).candidates
    assert 0.6 <= found[-1].confidence < 0.65
    by_default = kbcomplete.mine(trained, CAPTIONS, dry_run=True).candidates
    assert min(one.confidence for one in by_default if one.relation == "IsA") >= 0.5
    assert 0.3 <= by_default[-1].confidence < 0.4
    linked = {frozenset([head, tail]) for head, _, tail in sample_facts()}
    assert linked.isdisjoint(frozenset([one.head, one.tail]) for one in found)


def test_a_corpus_with_nothing_new_or_nothing_known(trained, tmp_path):
    assert kbcomplete.mine(trained, write(tmp_path / "a.txt", "A violin of wood.")).candidates == []
    for text, message in [
        ("Der Hund läuft schnell.", "does not read as English"),
        ("Nothing whatsoever happens.", "No concept of the graph"),
        ("A violin.\nA banjo.", "No two concepts"),
    ]:
        with pytest.raises(kbcomplete.InputError, match=message):
            kbcomplete.mine(trained, write(tmp_path / "a.txt", text))


def test_a_concept_with_no_edges_and_one_with_ten_thousand(sample, tmp_path, short_training):
    load_triples(sample, tmp_path, [(f"sort {n}", "IsA", "instrument") for n in range(10_000)])
    sample.write("MATCH (:Concept {name: 'banjo'})-[r]-() DELETE r")
    ids = kbcomplete.concept_ids(sample, ["banjo", "instrument"])
    batch = kbcomplete.Neo4jSampler(sample, neighbours=200).sample(ids)
    assert batch.edge_index[1].bincount().tolist() == [0, 200]
    file = write(tmp_path / "a.vec", "banjo 1 0 0\ninstrument 1 1 0\nsort 0 0 1\n")
    text = write(tmp_path / "a.txt", "A banjo is an instrument.")
    (found,) = kbcomplete.mine(sample, text, vectors=file, min_confidence=0).candidates
    assert {found.head, found.tail} == {"banjo", "instrument"} and 0 < found.confidence < 1


def test_text_stays_text_from_standard_input_to_every_format(trained, own_server_environment):
    caption = '= banjo and music \x1b[31m\'}) `x` <b> "hi"'
    mined = kbc("mine", "--corpus", "-", stdin=json.dumps({"caption": caption}))
    assert "kbc browse" in mined.stderr
    shown = caption.replace("\x1b", "\\x1b")
    assert shown in mined.stdout and shown in kbc("candidates").stdout
    assert jsonl(kbc("candidates", "--format", "jsonl").stdout)[0]["evidence"] == [caption]
    (row,) = csv.DictReader(io.StringIO(kbc("candidates", "--format", "csv").stdout))
    assert (row["key"], row["evidence"]) == (BANJO.key, f"'{shown}")


def test_a_latin_1_file_name_in_a_folder(trained, tmp_path):
    (folder := tmp_path / "vid\udce9os").mkdir()
    write(folder / "caf\udce9.srt", "1\n00:00:01,000 --> 00:00:02,000\nA banjo makes music.\n")
    assert [one.id for one in kbcomplete.Corpus(folder)] == ["caf\\xe9.srt"]
    assert triples(kbcomplete.mine(trained, folder).candidates) == [BANJO]
    assert kbcomplete.list_runs(trained)[0].files == ["vid\\xe9os"]
