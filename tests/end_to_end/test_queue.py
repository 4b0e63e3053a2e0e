"""What the default filters let through, and the evidence that comes with it."""

import pytest
from helpers import contents, kbc, load_triples, write

import kbcomplete
from kbcomplete.mining.protected_groups import _SLURS

ZITHERS = [
    "The alto zither and an instrument.",
    "An alto zither in the music.",
    "Her alto zither, and a fine instrument.",
    "Two alto zithers and a violin.",
    "Music of an alto zither.",
]


def mined(graph, folder, lines, **options):
    corpus = write(folder / "a.txt", "\n".join(lines))
    return kbcomplete.mine(graph, corpus, **{"min_confidence": 0} | options).candidates


def test_neither_a_slur_nor_a_stereotype_is_proposed_or_shown_as_a_path(trained, tmp_path):
    slur = min(_SLURS)
    known = [(slur, "UsedFor", "music"), ("banjo", "RelatedTo", slur), ("irish", "IsA", "adult")]
    load_triples(trained, tmp_path, known)
    lines = [f"The {slur} is an instrument.", "The Irish are in the kitchen.", "Banjo and music."]
    (only,) = mined(trained, tmp_path, lines)
    assert (only.head, only.tail) == ("banjo", "music")
    assert slur not in str(only.paths)


def test_evidence_states_the_fact_and_paths_are_known_facts(trained, tmp_path):
    load_triples(trained, tmp_path, [("peach", "IsA", "drupe"), ("drupe", "IsA", "sweet")])
    load_triples(trained, tmp_path, [("fruit", "HasA", "drupe")])
    lines = ["Fruit, peach.", "Fruit and peach.", "Peach or fruit.", "The peach here is a fruit."]
    (peach,) = mined(trained, tmp_path, lines, relations=["IsA"])
    assert (peach.evidence, peach.basis) == (lines[-1:], "stated")
    assert peach.paths[0] == "fruit HasA drupe; peach IsA drupe"
    assert kbcomplete.list_candidates(trained) == [peach]


@pytest.fixture
def zither(trained, tmp_path):
    found = mined(trained, tmp_path, ZITHERS)
    return next(one for one in found if (one.head, one.tail) == ("alto zither", "instrument"))


def test_a_recurring_phrase_is_a_proposed_concept(
    trained, zither, tmp_path, own_server_environment
):
    assert (zither.relation, zither.proposed) == ("IsA", ["alto zither"])
    assert zither in kbcomplete.list_candidates(trained)
    assert "alto zither (new)" in kbc("candidates").stdout

    def without_confidences():
        trained.write("MATCH ()-[c:CANDIDATE]->() SET c.confidence = 1")
        return contents(trained)

    before = without_confidences()
    again = {one.key: one for one in mined(trained, tmp_path, ZITHERS)}[zither.key]
    assert again.confidence == pytest.approx(zither.confidence, abs=0.01)
    assert (again.proposed, without_confidences()) == (["alto zither"], before)


def test_the_mark_goes_with_the_first_accepted_or_loaded_fact(trained, zither, tmp_path):
    def marked():
        names = {row[0] for row in trained.read("MATCH (c:Proposed) RETURN c.name")}
        return names & {"alto", "zither", "alto zither", "kefir"}

    assert marked() == {"alto zither"}
    trained.write(
        "MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = 'accepted'", key=zither.key
    )
    assert kbcomplete.list_candidates(trained, status="accepted")[0].proposed == []
    mined(trained, tmp_path, ZITHERS)
    assert marked() == set()
    mined(trained, tmp_path, ["Kefir is a kind of milk."])
    assert marked() == {"kefir"}
    load_triples(trained, tmp_path, [("kefir", "MadeOf", "milk")])
    assert marked() == set()


def test_nothing_is_inferred_about_a_new_phrase_unless_it_recurs_and_is_wanted(trained, tmp_path):
    rarer = mined(trained, tmp_path, ZITHERS[1:], dry_run=True, basis="inferred")
    assert not any(one.proposed for one in rarer)
    assert any(one.proposed for one in mined(trained, tmp_path, ZITHERS, dry_run=True))
    assert not any(one.proposed for one in mined(trained, tmp_path, ZITHERS, new_concepts=False))
    assert trained.read("MATCH (c:Proposed) RETURN c") == []
