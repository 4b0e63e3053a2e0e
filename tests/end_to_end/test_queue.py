"""What the default filters let through, and the evidence that comes with it."""

import pytest
from helpers import contents, kbc, load_triples, write

import kbcomplete
from kbcomplete.mining.protected_groups import _SLURS

OBOES = [
    "The bass oboe is an instrument.",
    "A bass oboe in the music.",
    "Her bass oboe is a fine instrument.",
    "Two bass oboes and a violin.",
    "Music of a bass oboe.",
]


def mined(graph, folder, lines, **options):
    corpus = write(folder / "a.txt", "\n".join(lines))
    return kbcomplete.mine(graph, corpus, **{"min_confidence": 0} | options).candidates


def test_neither_a_slur_nor_a_stereotype_is_proposed_or_shown_as_a_path(trained, tmp_path):
    slur = min(_SLURS)
    known = [(slur, "UsedFor", "music"), ("banjo", "RelatedTo", slur), ("irish", "IsA", "adult")]
    load_triples(trained, tmp_path, known)
    lines = [f"The {slur} is an instrument.", "The Irish are in the kitchen.", "Banjo music."]
    (only,) = mined(trained, tmp_path, lines)
    assert (only.head, only.tail) == ("banjo", "music")
    assert slur not in str(only.paths)


def test_evidence_words_the_relation_and_paths_are_known_facts(trained, tmp_path):
    load_triples(trained, tmp_path, [("peach", "IsA", "drupe"), ("drupe", "IsA", "sweet")])
    load_triples(trained, tmp_path, [("fruit", "HasA", "drupe")])
    lines = ["Fruit, peach.", "Fruit and peach.", "Peach or fruit.", "The peach here is a fruit."]
    (peach,) = mined(trained, tmp_path, lines, relations=["IsA"])
    assert (peach.evidence[0], len(peach.evidence)) == (lines[-1], 3)
    assert peach.paths[0] == "fruit HasA drupe; peach IsA drupe"
    assert kbcomplete.list_candidates(trained) == [peach]


@pytest.fixture
def oboe(trained, tmp_path):
    found = mined(trained, tmp_path, OBOES)
    return next(one for one in found if (one.head, one.tail) == ("bass oboe", "instrument"))


def test_a_recurring_phrase_is_a_proposed_concept(trained, oboe, tmp_path, own_server_environment):
    assert (oboe.relation, oboe.proposed) == ("IsA", ["bass oboe"])
    assert oboe in kbcomplete.list_candidates(trained)
    assert "bass oboe (new)" in kbc("candidates").stdout

    def without_confidences():
        trained.write("MATCH ()-[c:CANDIDATE]->() SET c.confidence = 1")
        return contents(trained)

    before = without_confidences()
    again = {one.key: one for one in mined(trained, tmp_path, OBOES)}[oboe.key]
    assert again.confidence == pytest.approx(oboe.confidence, abs=0.01)
    assert (again.proposed, without_confidences()) == (["bass oboe"], before)


def test_the_mark_goes_with_the_first_accepted_or_loaded_fact(trained, oboe, tmp_path):
    def marked():
        return {row[0] for row in trained.read("MATCH (c:Proposed) RETURN c.name")}

    assert marked() == {"bass", "bass oboe"}
    trained.write("MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = 'accepted'", key=oboe.key)
    assert kbcomplete.list_candidates(trained, status="accepted")[0].proposed == []
    mined(trained, tmp_path, OBOES)
    assert marked() == {"bass"}
    load_triples(trained, tmp_path, [("bass", "MadeOf", "wood")])
    assert marked() == set()


def test_no_concept_is_added_unless_it_recurs_and_is_wanted(trained, tmp_path):
    assert not any(one.proposed for one in mined(trained, tmp_path, OBOES[1:], dry_run=True))
    assert any(one.proposed for one in mined(trained, tmp_path, OBOES, dry_run=True))
    assert not any(one.proposed for one in mined(trained, tmp_path, OBOES, new_concepts=False))
    assert trained.read("MATCH (c:Proposed) RETURN c") == []
