"""The whole network, on the batches recorded with the demo's model."""

import shutil
from contextlib import nullcontext
from dataclasses import replace

import pytest
import torch
from helpers import jsonl, kbc
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close

import kbcomplete
from kbcomplete import RELATIONS
from kbcomplete.demo import CAPTIONS
from kbcomplete.mining.stages import score as scoring
from kbcomplete.model import steps
from kbcomplete.model.loss import loss
from kbcomplete.training.graph_model import trainer as training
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
    assert_close(network(swapped).confidence(), network(batch).confidence().flip(0))


def test_every_layer_takes_part(model):
    network = model.network(CPU)
    for batch, targets in recorded_batches(model.folder, CPU):
        loss(network(batch), targets, RELATIONS).backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []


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

    monkeypatch.setattr(
        "kbcomplete.training.graph_model.device_check.mixed_precision", lambda _: Skewed()
    )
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


def test_prefetching_changes_nothing(trained, short_training, monkeypatch):
    def results():
        weights = kbcomplete.train(trained, CAPTIONS, device="cpu").folder / "weights.safetensors"
        return weights.read_bytes(), kbcomplete.mine(trained, CAPTIONS, dry_run=True).candidates

    plain = results()
    for module in (training, scoring):
        monkeypatch.setattr(module, "prefetched", lambda batches, _: prefetch(batches))
    assert results() == plain
