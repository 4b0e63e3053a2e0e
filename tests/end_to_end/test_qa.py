"""Readers, ensembles and `kbc qa`, on stories whose answers are plain."""

import itertools
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest
from helpers import add_candidates, jsonl, kbc, lines, load_triples, write
from sample_questions import TEA, USES, questions

import kbcomplete
from kbcomplete import InputError, ModelError, Question, Triple
from kbcomplete.embeddings.encoder_names import SMALL_ENCODER
from kbcomplete.qa.attention import AttentionNetwork
from kbcomplete.qa.members import Recipe, open_member, train_member
from kbcomplete.qa.questions import are_right
from kbcomplete.training import loop
from kbcomplete.training.checkpoint import TrainingState
from kbcomplete.training.classifier import Schedule


@pytest.mark.parametrize("kind", ["lr", "attention", "encoder"])
def test_a_member_learns_is_stored_and_judges_each_choice_alone(kind, tmp_path):
    data = questions(170)
    member = train_member(
        Recipe(kind, SMALL_ENCODER, epochs=3), data[:150], data[150:], None, "cpu", tmp_path
    )
    reading = member.read(data[150:])
    assert are_right(reading.scores, data[150:]).mean() >= 0.9

    member.save(tmp_path)
    opened = open_member(kind, tmp_path, None, "cpu")
    assert opened.read(data[150:]).scores == pytest.approx(reading.scores)
    long = replace(TEA, story="It rained all day long. " * 150 + TEA.story)
    together = opened.read([data[0], TEA, replace(TEA, question="Why?"), long])
    alone = opened.read([replace(TEA, choices=TEA.choices[::-1])])
    assert alone.scores[0, ::-1] == pytest.approx(together.scores[1], abs=0.1)
    assert together.scores[0, 2] == -np.inf
    assert [one.shape for one in together.attention] == [(2, 3), (3, 3), (3, 3), (3, 153)]
    other_end = replace(long, story=long.story.replace("tea", "soup"))
    assert (opened.read([long]).scores != opened.read([other_end]).scores).any(), "it is read whole"


def test_the_commands_need_no_graph(tmp_path):
    home = {"KBC_HOME": tmp_path / "home"}
    file = write(tmp_path / "questions.jsonl", lines(*map(asdict, questions(40))))
    assert "kbc qa train" in kbc("qa", "answer", file, succeeds=False, **home).stderr
    folder = kbc("qa", "train", file, "--member", "lr", **home).stdout.strip()
    asked = [
        "--story",
        TEA.story,
        "--question",
        TEA.question,
        *(f"--choice={one}" for one in TEA.choices),
    ]
    done = kbc("qa", "answer", *asked, "--format", "jsonl", PYTHONPROFILEIMPORTTIME=1, **home)
    (answer,) = jsonl(done.stdout)
    assert (answer["answer"], answer["sentences"], answer["facts"]) == ("tea", ["I made tea."], [])
    assert sum(answer["probabilities"]) == pytest.approx(1)
    assert "torch" not in done.stderr
    assert "I made tea." in kbc("qa", "answer", *asked, **home).stdout.splitlines()[1]
    rows = jsonl(kbc("qa", "evaluate", file, "--model", folder, "--format", "jsonl").stdout)
    assert [(row["system"], row["accuracy"]) for row in rows] == [("ensemble", 100), ("lr", 100)]
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["qa"]


def test_facts_answer_what_the_story_leaves_unsaid(graph, tmp_path):
    facts = [(thing, "UsedFor", use) for thing, use in (USES | {"cup": "drinking"}).items()]
    load_triples(graph, tmp_path, [*facts, ("broom", "IsA", "tool"), ("sweeping", "IsA", "work")])
    add_candidates(graph, [Triple("broom", "UsedFor", "sweeping")])
    model = kbcomplete.qa_train(graph, questions(60, USES.get), members=["knowledge"])
    cup, broom = (
        Question(f"I took a {one}.", "Why?", ["sweeping", "drinking"]) for one in ("cup", "broom")
    )
    known, pending = kbcomplete.qa_answer(graph, [cup, broom])
    assert (known.answer, known.facts, pending.facts) == ("drinking", ["cup UsedFor drinking"], [])
    kbcomplete.accept(graph, Triple("broom", "UsedFor", "sweeping").key)
    assert kbcomplete.qa_answer(graph, broom)[0].facts == ["broom UsedFor sweeping"]
    (without,) = kbcomplete.qa_answer(kbcomplete.Graph(tmp_path / "none"), cup, model=model.folder)
    assert without.facts == [] and max(without.probabilities) < max(known.probabilities)


def test_mistakes(tmp_path):
    graph = kbcomplete.Graph(tmp_path)
    with pytest.raises(InputError, match="too few stories"):
        kbcomplete.qa_train(graph, questions(2))
    with pytest.raises(InputError, match="no correct choice"):
        kbcomplete.qa_train(graph, [*questions(5), TEA])
    with pytest.raises(kbcomplete.GraphError, match="load-conceptnet"):
        kbcomplete.qa_train(graph, questions(5), members="knowledge")
    with pytest.raises(ModelError, match="of the kind mpnet"):
        train_member(
            Recipe("encoder", "sentence-transformers/all-mpnet-base-v2"),
            [],
            [],
            None,
            "cpu",
            tmp_path,
        )
    folder = kbcomplete.qa_train(graph, questions(5), members="lr").folder
    for name in ("qa.json", "lr/weights.json"):
        damaged = shutil.copytree(folder, tmp_path / name[:2] / "copy")
        write(damaged / name, "{")
        with pytest.raises(ModelError, match="damaged"):
            kbcomplete.qa_answer(graph, TEA, model=damaged)


@pytest.mark.parametrize("steps", [1, 5])
def test_an_interrupted_reader_resumes_within_an_epoch(tmp_path, monkeypatch, caplog, steps):
    monkeypatch.setattr(AttentionNetwork, "schedule", Schedule(epochs=2, rate=2e-3))
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)

    def weights(home):
        model = kbcomplete.qa_train(kbcomplete.Graph(home), questions(30), members="attention")
        assert [path.name for path in (home / "qa").iterdir()] == [model.folder.name]
        return (model.folder / "attention" / "weights.safetensors").read_bytes()

    straight, save, saves = weights(tmp_path / "a"), TrainingState.save, itertools.count(1)

    def save_then_stop(state, path):
        save(state, path)
        if next(saves) == steps:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingState, "save", save_then_stop)
        weights(tmp_path / "b")
    with caplog.at_level("INFO", "kbcomplete"):
        assert weights(tmp_path / "b") == straight
    assert "Resuming training after epoch" in caplog.text
