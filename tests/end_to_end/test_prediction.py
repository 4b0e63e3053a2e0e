import numpy as np
import pytest
from helpers import contents, inputs_for, jsonl, kbc, load_triples, row, write

import kbcomplete
from kbcomplete.features.subgraph import fetch_subgraph


def test_the_command_ranks_tails(trained, own_server_environment):
    before = contents(trained)
    rows = jsonl(kbc("predict", "Trombone", "isa", "--format", "jsonl").stdout)
    assert [rows[0][name] for name in ("head", "relation", "tail", "known")] == [
        *("trombone", "IsA", "instrument", False)
    ]
    assert len(rows) == 10 and sorted(rows, key=lambda row: -row["confidence"]) == rows
    assert contents(trained) == before


def test_heads_and_relations_can_be_left_open(trained):
    heads = kbcomplete.predict(trained, None, "IsA", "instrument", top=15)
    assert {("violin", True), ("banjo", False)} <= {(one.head, one.known) for one in heads}
    best = kbcomplete.predict(trained, "banjo", None, "music")[0]
    assert best.relation == "UsedFor"
    assert all("banjo" in path and "music" in path for path in best.paths)


def test_any_phrase_works(trained):
    def confidence(*fact):
        (one,) = kbcomplete.predict(trained, *fact)
        return one.confidence

    assert confidence("bass oboe", "IsA", "instrument") > 5 * confidence(
        "bass oboe", "IsA", "fruit"
    )
    (odd,) = kbcomplete.predict(trained, "'}) `x` a/b", "IsA", "中文")
    assert (odd.head, odd.tail, odd.known, odd.paths) == ("'}) `x` a/b", "中文", False, [])
    assert odd.confidence < confidence("bass oboe", "IsA", "instrument") / 5
    assert "instrument" in [one.tail for one in kbcomplete.predict(trained, "bass oboe", "IsA")[:3]]


def test_a_known_fact_does_not_vouch_for_itself(trained):
    (known,) = kbcomplete.predict(trained, "violin", "IsA", "instrument")
    trained.write("MATCH (:Concept {name: 'violin'})-[r]-(:Concept {name: 'instrument'}) DELETE r")
    (unknown,) = kbcomplete.predict(trained, "violin", "IsA", "instrument")
    assert (known.known, unknown.known) == (True, False)
    assert known.confidence == pytest.approx(unknown.confidence)


def test_groups_of_people_are_guessed_at_only_on_request(trained, tmp_path):
    load_triples(trained, tmp_path, [("women", "AtLocation", "kitchen")])
    for unfiltered in (False, True):
        found = kbcomplete.predict(
            trained, None, "AtLocation", "kitchen", top=999, unfiltered=unfiltered
        )
        assert ("women" in [one.head for one in found]) == unfiltered
    for asked in [("Old people", "HasProperty"), ("Kenyans",), ("kitchen", None, "women")]:
        with pytest.raises(kbcomplete.InputError, match="stereotypes"):
            kbcomplete.predict(trained, *asked)


@pytest.mark.parametrize("asked", [("violin", "IsA", None), (None, "UsedFor", "music"), ("pear",)])
def test_one_triple_has_one_score(trained, asked):
    ranked = kbcomplete.predict(trained, *asked, top=15)
    assert {one.known for one in ranked} == {True, False}
    for one in ranked:
        (alone,) = kbcomplete.predict(trained, one.head, one.relation, one.tail)
        assert alone.confidence == pytest.approx(one.confidence, rel=0.002)


def test_a_word_of_two_languages_is_two_concepts(trained, tmp_path):
    french = [("/c/fr/chat", f"/c/en/{word}") for word in ("cat", "animal", "banjo")]
    text = "".join(row("RelatedTo", *ends) for ends in [*french, ("/c/en/chat", "/c/en/music")])
    kbcomplete.load_conceptnet(trained, write(tmp_path / "a.csv", text), languages=["en", "fr"])
    ids = np.array(kbcomplete.concept_ids(trained, ["chat", "/c/fr/chat"]))
    table = fetch_subgraph(inputs_for(trained), np.sort(ids)).table
    assert table.degrees[table.concept_rows(ids)].tolist() == [1, 3]
    (banjo,) = kbcomplete.predict(trained, "banjo", "UsedFor", "music")
    assert "chat" not in str(banjo.paths)
    tails = [one.tail for one in kbcomplete.predict(trained, "banjo", "RelatedTo", top=999)]
    assert "/c/fr/chat" not in tails and len(set(tails)) == len(tails)
