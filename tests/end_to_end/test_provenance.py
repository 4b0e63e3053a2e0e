"""Every source of a fact, and the model behind a score, keep their credit."""

from helpers import BANJO, contents, jsonl, write

import kbcomplete
from kbcomplete.demo import CAPTIONS


def exported(graph, folder):
    kbcomplete.export(graph, folder / "out.jsonl", status="all")
    return {one["key"]: one for one in jsonl((folder / "out.jsonl").read_text())}


def test_a_fact_credits_every_corpus_that_gave_it_evidence(trained, tmp_path):
    first = kbcomplete.mine(trained, CAPTIONS)
    kbcomplete.mine(trained, write(tmp_path / "proposes.txt", "Banjo and music."), min_confidence=0)
    kbcomplete.mine(trained, write(tmp_path / "meets.txt", "Music on banjos."), min_confidence=1)
    kbcomplete.mine(trained, write(tmp_path / "other.txt", "A violin of wood."))
    kbcomplete.withdraw(trained, first.run)
    names = exported(trained, tmp_path)[BANJO.key]["corpus"]
    assert sorted(names) == ["captions.txt", "meets.txt", "proposes.txt"]


def test_another_models_scores_are_credited_and_can_be_withdrawn(mined, tmp_path, short_training):
    def scores():
        return {
            key: (one["confidence"], one["model"]) for key, one in exported(mined, tmp_path).items()
        }

    before = scores()
    kbcomplete.mine(mined, CAPTIONS, model="paper", min_confidence=0)
    assert scores().items() >= before.items()
    kbcomplete.withdraw(mined, "last")
    other = kbcomplete.mine(mined, CAPTIONS, seed=1)
    confidence, model = scores()[BANJO.key]
    assert model == other.model.folder.name and confidence != before[BANJO.key][0]
    kbcomplete.withdraw(mined, other.run)
    assert scores() == before


def test_commands_that_only_read_record_no_status_set_by_hand(mined):
    mined.write("MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = 'Reject'", key=BANJO.key)
    before = contents(mined)
    found = kbcomplete.mine(mined, CAPTIONS, dry_run=True).candidates
    kbcomplete.predict(mined, *BANJO)
    next(kbcomplete.inspect(mined, CAPTIONS))
    kbcomplete.Neo4jSampler(mined).sample([0])
    assert contents(mined) == before
    assert found and BANJO.key not in [one.key for one in found]
