"""Own relations in mining and in models, triples from elsewhere, and moving models."""

import zipfile

import pandas
import pytest
from helpers import decided, jsonl, kbc, write

import kbcomplete
from kbcomplete import Triple
from kbcomplete.demo import CAPTIONS, sample_facts

STORED = [(thing, "StoredIn", "cupboard") for thing in ("cup", "plate", "bowl", "pot")]


def test_a_stored_model_serves_a_relation_that_came_later(trained):
    (before,) = kbcomplete.score(trained, [("trombone", "IsA", "instrument")])
    kbcomplete.load(trained, STORED)
    after, likely, unlikely = kbcomplete.score(
        trained,
        [
            ("trombone", "IsA", "instrument"),
            ("mug", "StoredIn", "cupboard"),
            ("mug", "StoredIn", "violin"),
        ],
    )
    assert after.score == pytest.approx(before.score, abs=0.02)
    assert likely.score > 10 * unlikely.score
    names = write(trained.home / "names.tsv", "Q7\ttrombone\n")
    kbcomplete.load(trained, [("Q7", "StoredIn", "case")], names=names)
    (by_id,) = kbcomplete.predict(trained, "Q7", "StoredIn", "case")
    assert by_id.known and by_id.head == "trombone"
    assert len(kbcomplete.list_models(trained)) == 1


def test_own_relations_are_mined_by_their_wording_and_by_their_facts(trained, tmp_path):
    kbcomplete.load(trained, [*STORED, ("bread", "CutWith", "knife")])
    things = ("Cups", "Plates", "Bowls", "Teapots")
    sentences = [f"{one} belong in cupboards." for one in things]
    sentences += ["Towels are stored in closets.", "Pizza is cut with scissors."]
    corpus = write(tmp_path / "house.txt", "\n\n".join(sentences))
    found = kbcomplete.mine(
        trained, corpus, basis="stated", relations=["StoredIn", "CutWith"], min_confidence=0.1
    )
    assert {one.triple for one in found.candidates} == {
        ("teapot", "StoredIn", "cupboard"),
        ("towel", "StoredIn", "closet"),
        ("pizza", "CutWith", "scissors"),
    }
    kbcomplete.accept(trained, relations=["CutWith"])
    assert decided(trained) == {("pizza", "CutWith", "scissors"): "accepted"}


@pytest.mark.long
def test_hundreds_of_relations_are_sampled_and_scored(graph, monkeypatch):
    monkeypatch.setattr("kbcomplete.training.graph_model.trainer._MOST_EPOCHS", 1)
    facts = [
        (head, f"link{number % 300}", tail)
        for number, (head, _, tail) in enumerate(list(sample_facts())[:600])
    ]
    kbcomplete.load(graph, facts)
    assert sum(one.own for one in kbcomplete.list_relations(graph)) == 300
    scored = kbcomplete.score(graph, facts[295:300])
    assert all(one.known and 0 < one.score < 1 for one in scored)
    assert kbcomplete.check_device(home=graph.home, device="cpu", seconds=0)[0].passed


def test_triples_from_elsewhere_are_queued_as_a_run(trained, tmp_path):
    rows = [
        ("Trombone", "is a", "instrument", "A trombone is brass."),
        ("trombone", "IsA", "instrument", "It is played."),
        ("violin", "IsA", "instrument", "It is known."),
        ("mug", "WashedIn", "sink", None),
        ("mug", "IsA", None, None),
    ]
    table = pandas.DataFrame(rows, columns=["head", "relation", "tail", "evidence"])
    table.to_csv(file := tmp_path / "model.csv")
    result = kbcomplete.propose(trained, file)
    trombone, mug = result.candidates
    assert (trombone.basis, trombone.evidence) == (
        "given",
        ["A trombone is brass.", "It is played."],
    )
    assert str(trombone.sources[1]) == "model.csv, line 3"
    assert trombone.confidence == pytest.approx(kbcomplete.score(trained, [trombone])[0].confidence)
    assert mug.triple == Triple("mug", "WashedIn", "sink")
    assert result.skipped == {
        "with an empty cell": 1,
        "repeats of another row": 1,
        "known already": 1,
    }

    kbcomplete.mine(trained, CAPTIONS, top=5, unfiltered=True)
    assert kbcomplete.list_candidates(trained, basis="given", concept="mug") == [mug]
    kbcomplete.reject(trained, trombone.key)
    again = kbcomplete.propose(trained, file)
    assert (again.candidates, again.added, again.run) == ([mug], 0, result.run)
    assert kbcomplete.withdraw(trained, result.run) == 1


def test_a_model_is_moved_without_its_corpus(trained, tmp_path, own_server_environment, caplog):
    (before,) = kbcomplete.predict(trained, "trombone", "IsA", "instrument")
    (model,) = kbcomplete.list_models(trained)
    kbcomplete.export_model(trained, model.name[:4], file := tmp_path / "model.zip")
    assert zipfile.ZipFile(file).namelist() == ["model.json", "weights.safetensors"]
    kbcomplete.delete_model(trained, model.name)
    assert kbcomplete.list_models(trained) == []
    (imported,) = jsonl(kbc("models", "import", file, "--format", "jsonl").stdout)
    assert imported["fits"] and kbcomplete.predict(trained, "trombone", "IsA", "instrument") == [
        before
    ]

    with pytest.raises(kbcomplete.InputError, match="or a damaged one"):
        kbcomplete.import_model(trained, write(tmp_path / "cut.zip", file.read_bytes()[:-99]))
    kbcomplete.load(trained, [(f"thing {n}", "IsA", "thing") for n in range(500)])
    (model,) = kbcomplete.list_models(trained)
    assert not model.fits and "more than 10% apart" in model.reason
    weights = trained.home / "models" / model.name / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert "damaged" in kbcomplete.list_models(trained)[0].reason
