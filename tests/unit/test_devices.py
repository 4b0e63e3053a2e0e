"""What goes wrong on a GPU, with the GPU simulated."""

import os
import re
import subprocess
import sys
from contextlib import nullcontext

import pytest
import torch
from torch.testing import assert_close

from kbcomplete import ModelError
from kbcomplete.device_check import check
from kbcomplete.device_check.untrained import SENTENCES, write_untrained_models
from kbcomplete.embeddings.transformer import Transformer
from kbcomplete.judge import language_model
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.model import device as devices
from kbcomplete.model.device import CPU, use_device


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    write_untrained_models(folder := tmp_path_factory.mktemp("untrained"))
    return folder


def test_a_card_is_used_only_if_it_can_compute(monkeypatch, caplog):
    def ones(*size, device):
        if device.index == 0:
            raise RuntimeError("CUDA error: no kernel image is available\nFor debugging...")
        return torch.zeros(size)

    monkeypatch.setattr(torch, "ones", ones)
    for cards, chosen in enumerate(["cpu", "cpu", "cuda:1"]):
        monkeypatch.setattr(torch.cuda, "device_count", lambda cards=cards: cards)
        assert use_device("auto") == torch.device(chosen)
    assert "Not using cuda:0: CUDA error: no kernel image is available." in caplog.text
    refusals = {"cuda": "is available. Use --device cpu", "cuda:2": "sees 2 GPUs"}
    for name, message in (refusals | dict.fromkeys(["gpu", "cuda:x", "cuda:01"], "Choose")).items():
        with pytest.raises(ModelError, match=message):
            use_device(name)


def test_threads_keep_to_a_containers_quota(monkeypatch):
    before = torch.get_num_threads()
    torch.set_num_threads(8)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    try:
        devices._tune_process.__wrapped__()
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


@pytest.mark.skipif(sys.platform != "linux", reason="only GNU OpenMP reports its spinning")
def test_idle_threads_do_not_spin():
    script = "import os, kbcomplete; kbcomplete.mine; assert 'OMP_WAIT_POLICY' not in os.environ"
    asking = os.environ | {"OMP_DISPLAY_ENV": "verbose"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=asking, capture_output=True, check=True
    )
    assert set(re.findall(rb"GOMP_SPINCOUNT = '(\d+)'", done.stderr)) == {b"0"}


def test_no_model_may_fetch_kernels(untrained, monkeypatch):
    from transformers import PreTrainedModel

    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, use, *__: asked.append(use))
    assert Transformer(str(untrained / "bert"), CPU, nullcontext).loaded
    language_model.LanguageModel(ModelFiles(str(untrained / "llama")), CPU)
    assert asked == [False, False]


def test_an_encoder_that_runs_out_of_memory_goes_on_in_parts(untrained):
    def vectors(most):
        def refuse_more(_, inputs):
            if len(inputs[0]) > most:
                raise torch.OutOfMemoryError

        encoder = Transformer(str(untrained / "bert"), CPU, nullcontext)
        encoder.loaded[1].register_forward_pre_hook(refuse_more)
        return torch.cat([found for _, found in encoder.embed(SENTENCES * 5)])

    assert_close(vectors(2), vectors(100))
    with pytest.raises(ModelError, match="out of memory"):
        vectors(0)


def test_a_judge_that_does_not_fit_runs_on_the_cpu(untrained, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (1 << 29, 1 << 32))
    model = language_model.LanguageModel(ModelFiles(str(untrained / "llama")), torch.device("cuda"))
    assert model.next_tokens("a", model.encode(SENTENCES)).exp().sum(1).allclose(torch.ones(4))
    assert "runs on the CPU" in caplog.text


def test_the_check_notices_a_wrong_operator_in_every_text_model(monkeypatch):
    other, linear = torch.device("cpu", 0), torch.nn.functional.linear

    def on_a_faulty_device(run):
        def wrapped(folder, device):
            with monkeypatch.context() as patch:
                if device == other:
                    patch.setattr(
                        torch.nn.functional, "linear", lambda *given: linear(*given).roll(1, -1)
                    )
                    patch.setattr(torch, "mm", lambda a, b, out: out.copy_((a @ b).roll(1, 0)))
                return list(run(folder, CPU))

        return wrapped

    assert min(check.text_model_cosines(CPU)) > 0.9999
    faulty = {name: on_a_faulty_device(run) for name, run in check.TEXT_MODELS.items()}
    monkeypatch.setattr(check, "TEXT_MODELS", faulty)
    assert max(check.text_model_cosines(other)) < check.LEAST_COSINE
