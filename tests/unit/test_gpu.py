"""A GPU gives what the CPU gives. These tests need no download, and skip where there is no GPU."""

import pytest
import torch
from helpers import write
from sample_questions import USES, questions

from kbcomplete import RELATIONS
from kbcomplete.device_check.check import LEAST_COSINE, text_model_cosines
from kbcomplete.judge.judge import Judge
from kbcomplete.judge.probe import labelled_examples
from kbcomplete.judge.statements import claim
from kbcomplete.qa.members import Recipe, open_member, train_member
from kbcomplete.qa.questions import are_right

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
CPU, GPU = torch.device("cpu"), torch.device("cuda", 0)


@pytest.fixture
def untrained(tmp_path, monkeypatch):
    """A folder with a small model of the default judge's kind, whose weights are random."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import SmolLM3Config, SmolLM3ForCausalLM

    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))
    sizes = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 6}
    torch.manual_seed(0)
    config = SmolLM3Config(vocab_size=1000, num_attention_heads=4, pad_token_id=0, **sizes)
    SmolLM3ForCausalLM(config).save_pretrained(folder := tmp_path / "model")
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator([claim(one.triple).text for one in labelled_examples()], 1000)
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def test_the_encoders_the_judges_and_the_readers():
    assert min(text_model_cosines(GPU)) > LEAST_COSINE


def test_verdicts_from_a_probe_that_is_fitted_there(untrained, tmp_path, monkeypatch):
    triples = [one.triple for one in labelled_examples()[:200]]
    on_gpu = Judge(untrained, GPU).verdicts(triples, RELATIONS)
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "another"))
    assert on_gpu == pytest.approx(Judge(untrained, CPU).verdicts(triples, RELATIONS), abs=0.05)


def test_a_reading_model_learns_there_and_opens_on_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))
    words = [*USES, "it", "was", "day", "i", "bought", "the", "then", "left", "what"]
    vectors = torch.randn(len(words), 32, generator=torch.Generator().manual_seed(0)).tolist()
    rows = (" ".join([word, *map(str, one)]) for word, one in zip(words, vectors, strict=True))
    recipe = Recipe("attention", str(write(tmp_path / "a.vec", "\n".join(rows))), epochs=5)
    data = questions(170)
    member = train_member(recipe, data[:150], data[150:], None, "cuda", tmp_path)
    scores = member.read(data[150:]).scores
    assert are_right(scores, data[150:]).mean() >= 0.9
    member.save(tmp_path)
    on_cpu = open_member("attention", tmp_path, None, "cpu").read(data[150:]).scores
    assert on_cpu == pytest.approx(scores, abs=0.2, rel=0.05)
