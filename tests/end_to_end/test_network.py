"""The whole network, on the batches recorded with the demo's model."""

import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest
import torch
from helpers import inputs_for, jsonl, kbc
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close

import kbcomplete
from kbcomplete import RELATIONS
from kbcomplete.demo import CAPTIONS
from kbcomplete.mining.stages import score as scoring
from kbcomplete.model import steps
from kbcomplete.model.loss import loss
from kbcomplete.model.scorer import FactScorer
from kbcomplete.training.graph_model import trainer as training
from kbcomplete.training.graph_model.examples import Examples
from kbcomplete.training.graph_model.recorded_batches import recorded_batches
from kbcomplete.training.graph_model.stored import stored_models
from kbcomplete.util.sequences import prefetch

CPU = torch.device("cpu")


@pytest.fixture
def model(demo):
    (stored,) = stored_models(demo.home)
    return stored


def test_the_order_of_a_pair_makes_no_difference(model):
    network, (batch, _) = model.network(CPU), recorded_batches(model.folder, CPU)[0]
    by_end = ("ends", "similarity", "name_features", "statistics", "path_types", "end_spans")
    swapped = replace(batch, **{name: getattr(batch, name).flip(0) for name in by_end})
    swapped = replace(swapped, message_target=batch.message_target ^ 1)
    assert_close(network(swapped).confidence(), network(batch).confidence().flip(0))


def test_every_layer_takes_part(model):
    network = model.network(CPU)
    for batch, targets in recorded_batches(model.folder, CPU):
        loss(network(batch), targets, RELATIONS).backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []


def test_new_messages_begin_as_the_fixed_ones_alone(model):
    batch, _ = recorded_batches(model.folder, CPU)[0]
    network = FactScorer(model.card.architecture, RELATIONS).eval()
    others = replace(batch, message_features=1 - batch.message_features)
    assert_close(network(others), network(batch))
    trained = model.network(CPU)
    assert not trained(others).linked.allclose(trained(batch).linked, atol=0.01)


def validation_batches(inputs):
    return training.Trainer(inputs, Examples(inputs, 100), thorough=False).validation


def leaves(value):
    is_nested = isinstance(value, list | tuple)
    return [leaf for one in value for leaf in leaves(one)] if is_nested else [value]


class OneDeviceACall(TorchFunctionMode):
    def __torch_function__(self, function, _, arguments=(), options=None):
        tensors = [
            one
            for one in leaves([arguments, list((options or {}).values())])
            if torch.is_tensor(one)
        ]
        assert len({tensor.device for tensor in tensors}) <= 1, function
        return function(*arguments, **(options or {}))


def test_no_tensor_is_left_on_the_cpu(model, monkeypatch):
    """The meta device stands in for a GPU. Having no data, it also rules out waiting for any."""
    meta = torch.device("meta")
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    network = model.network(meta)
    batch, targets = (part.to(meta) for part in recorded_batches(model.folder, meta)[0])
    with OneDeviceACall():
        assert loss(network(batch), targets, RELATIONS).device == meta


def test_check_device_needs_only_the_models_folder(model, tmp_path):
    carried = shutil.copytree(model.folder, tmp_path / "carried")
    nowhere = {"KBC_CACHE": tmp_path / "cache", "KBC_HOME": tmp_path / "home", "HF_HUB_OFFLINE": 1}
    reports = jsonl(kbc("check-device", carried, "--format", "jsonl", **nowhere).stdout)
    assert len(reports) == 1 + torch.cuda.is_available()
    assert all(report["passed"] and report["trained_pairs_a_second"] > 0 for report in reports)
    assert [path.name for path in tmp_path.iterdir()] == ["carried"]


def test_check_device_notices_wrong_results(demo, monkeypatch):
    class Skewed(TorchFunctionMode):
        def __torch_function__(self, function, _, arguments=(), options=None):
            result = function(*arguments, **(options or {}))
            return result * 1.3 if function is torch.nn.functional.linear else result

    monkeypatch.setattr("kbcomplete.device_check.graph_model.mixed_precision", lambda _: Skewed())
    assert not kbcomplete.check_device(home=demo.home, device="cpu", seconds=0)[0].passed


def test_out_of_memory_gives_the_same_scores_and_gradients_in_parts(model, monkeypatch):
    monkeypatch.setattr(steps, "mixed_precision", lambda _: nullcontext())
    labelled = recorded_batches(model.folder, CPU)[0]

    def results(most_pairs):
        def refuse_more(_, inputs):
            if inputs[0].ends.shape[1] > most_pairs:
                raise torch.OutOfMemoryError

        network = model.network(CPU)
        network.head.register_forward_pre_hook(refuse_more)
        steps.compute_gradients(network, labelled, CPU)
        return steps.score(network, labelled[0], CPU), [one.grad for one in network.parameters()]

    assert labelled[0].ends.shape[1] > 40
    assert_close(results(20), results(10**6), atol=1e-4, rtol=1e-3)
    with pytest.raises(kbcomplete.ModelError, match="out of memory"):
        results(0)


@pytest.mark.parametrize("options", [{"hops": 3}, {"network": "paper", "hops": 2}])
def test_a_part_of_a_batch_holds_only_what_its_pairs_read(sample, options):
    inputs = inputs_for(sample, CAPTIONS, **options)
    batch, _ = validation_batches(inputs)[0]
    network = FactScorer(training.architecture_for(inputs), RELATIONS).eval()
    with_text = int(batch.has_text.nonzero()[1])
    for pairs in (slice(with_text, with_text + 3), slice(batch.ends.shape[1] - 1, 10**6)):
        part = batch.part(pairs)
        assert_close(network(part).relations, network(batch).relations[:, pairs])
        assert len(part.degrees) <= 6 and len(part.tokens) <= 3
        assert len(part.edge_type) < len(batch.edge_type) / 2


def test_all_batches_share_one_copy_of_the_vectors(sample):
    """A tensor is copied to `cpu:0` as it would be to a GPU."""
    inputs = replace(inputs_for(sample, CAPTIONS, hops=2), device=torch.device("cpu", 0))
    assert (tensor := torch.ones(1)).to(inputs.device) is not tensor
    first, *others = (batch.vectors for batch, _ in validation_batches(inputs))
    assert others and all(one is first for one in others)


def test_prefetching_changes_nothing(trained, short_training, monkeypatch):
    def results():
        weights = kbcomplete.train(trained, CAPTIONS, device="cpu").folder / "weights.safetensors"
        return weights.read_bytes(), kbcomplete.mine(trained, CAPTIONS, dry_run=True).candidates

    plain = results()
    for module in (training, scoring):
        monkeypatch.setattr(module, "prefetched", lambda batches, _: prefetch(batches))
    assert results() == plain
