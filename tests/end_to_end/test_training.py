import json
import logging
from pathlib import Path

import pytest
import torch
from helpers import inputs_for, load_triples, write

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.model import steps
from kbcomplete.training.checkpoint import TrainingState
from kbcomplete.training.graph_model import stored as model_store
from kbcomplete.training.graph_model import trainer as training
from kbcomplete.training.tensor_files import read_tensors, write_tensors

FIVE_CAPTIONS = """A trombone is an instrument.
The dolphin swims in the ocean.
A rake leans in the shed.
She eats a peach, her favourite fruit.
A kayak floats down the river.
"""


@pytest.fixture
def five(tmp_path):
    return write(tmp_path / "five.txt", FIVE_CAPTIONS)


def weights(model):
    return (model.folder / "weights.safetensors").read_bytes()


def test_a_tiny_corpus_then_a_larger_one_then_the_tiny_one(sample, five):
    tiny = kbcomplete.mine(sample, five)
    assert tiny.trained and not tiny.model.card.uses_text
    assert not tiny.model.card.architecture.messages
    found = {(one.head, one.relation, one.tail) for one in tiny.candidates}
    assert {("trombone", "IsA", "instrument"), ("peach", "IsA", "fruit")} <= found
    assert not kbcomplete.mine(sample, five).trained

    large = kbcomplete.mine(sample, CAPTIONS)
    assert large.trained and large.model.card.uses_text and large.model.card.architecture.messages
    again = kbcomplete.mine(sample, five, dry_run=True)
    assert not again.trained and again.model == large.model


def test_a_larger_corpus_then_a_tiny_one(trained, five):
    result = kbcomplete.mine(trained, five)
    assert not result.trained
    assert result.added >= 4


def test_what_makes_a_model_unfit(trained, tmp_path):
    def fits(corpus=CAPTIONS, **settings):
        inputs = inputs_for(trained, corpus, **settings)
        return bool(model_store.fitting_models(inputs, needs_text=True))

    assert fits() and fits(write(tmp_path / "a.txt", CAPTIONS.read_text() * 4))
    assert not fits(write(tmp_path / "a.txt", CAPTIONS.read_text() * 5))
    assert not (fits(hops=2) or fits(neighbours=5) or fits(seed=1))
    load_triples(trained, tmp_path, [("yak", "IsA", "animal")])
    assert fits()
    load_triples(trained, tmp_path, [(f"yak {number}", "IsA", "animal") for number in range(100)])
    assert not fits()


def test_an_interrupted_training_resumes_to_the_same_weights(
    sample, short_training, monkeypatch, caplog
):
    monkeypatch.setattr(steps, "MUON_FROM", 0)  # so that both optimisers have to resume
    straight = weights(kbcomplete.train(sample, CAPTIONS, hops=2, device="cpu"))
    save = TrainingState.save

    def save_then_stop(state, path):
        save(state, path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingState, "save", save_then_stop)
        kbcomplete.train(sample, CAPTIONS, hops=2, device="cpu")
    with caplog.at_level(logging.INFO, "kbcomplete"):
        resumed = kbcomplete.train(sample, CAPTIONS, hops=2, device="cpu")
    assert "Resuming training after epoch 1." in caplog.messages
    assert weights(resumed) == straight
    assert [path.name for path in (sample.home / "models").glob("[!.]*")] == [resumed.folder.name]


def test_training_stops_early_and_keeps_the_best_epoch(sample, five, monkeypatch):
    losses, seen = iter([3.0, 1.0, 2.0, 1.5, 0.1]), []

    def scripted(_, model):
        seen.append({name: value.clone() for name, value in model.state_dict().items()})
        return next(losses)

    monkeypatch.setattr(training.Trainer, "_loss", scripted)
    model = kbcomplete.train(sample, five, device="cpu")
    assert model.card.validation_losses == [3.0, 1.0, 2.0, 1.5]
    kept = model.network(torch.device("cpu")).state_dict()
    assert not kept.pop("calibration").equal(seen[1].pop("calibration"))
    torch.testing.assert_close(kept, seen[1])


def test_a_model_is_safetensors_and_json_that_says_what_it_saw(demo):
    (model,) = model_store.stored_models(demo.home)
    files = sorted(path.name for path in model.folder.iterdir())
    assert files == ["batches.safetensors", "model.json", "weights.safetensors"]
    card = json.loads((model.folder / "model.json").read_text())
    assert card["corpus_digest"] == kbcomplete.Corpus(CAPTIONS).digest
    assert card["graph_facts"] == len(list(kbcomplete.demo.sample_facts()))


@pytest.mark.parametrize("name", ["weights.safetensors", "model.json"])
def test_a_damaged_model_is_replaced(trained, short_training, caplog, name):
    (file,) = trained.home.glob(f"models/*/{name}")
    write(file, file.read_bytes()[:200])
    assert kbcomplete.mine(trained, CAPTIONS).trained
    assert "damaged" in caplog.text
    assert not kbcomplete.mine(trained, CAPTIONS).trained


def test_a_graph_too_small_to_learn_from(graph, tmp_path, five):
    load_triples(graph, tmp_path, [("trombone", "IsA", "instrument")])
    with pytest.raises(kbcomplete.ModelError, match="too few to learn from"):
        kbcomplete.mine(graph, five)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="only Linux lists its mappings")
def test_tensors_that_were_read_keep_no_hold_on_their_file(tmp_path):
    write_tensors(tmp_path / "a.checkpoint", {"moments": torch.ones(5000)})
    tensors, _ = read_tensors(tmp_path / "a.checkpoint")
    assert "a.checkpoint" not in Path("/proc/self/maps").read_text()
    assert tensors["moments"].sum() == 5000
