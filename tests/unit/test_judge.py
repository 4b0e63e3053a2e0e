"""The parts of the judge that need no language model."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from kbcomplete import RELATIONS, ModelError, Triple
from kbcomplete.evaluation.metrics import auc, calibration_error
from kbcomplete.judge.combination import ASKED, MINED, SCREENED, combined
from kbcomplete.judge.packing import packs
from kbcomplete.judge.probe import SHIPPED_PROBES, Probe, fit_probe, labelled_examples
from kbcomplete.judge.statements import claim
from kbcomplete.judge.verdict_cache import cached_answers
from kbcomplete.training.tensor_files import read_tensors


@pytest.mark.parametrize(
    ("triple", "text", "sign"),
    [
        ("whisks|UsedFor|beat eggs", "whisks are used to beat eggs", 1),
        ("whisk|UsedFor|mixing", "whisk is used for mixing", 1),
        ("banjo|UsedFor|music", "banjo is used for music", 1),
        ("glass|HasA|rim", "glass has rim", 1),
        ("dog|CapableOf|barks", "dog can bark", 1),
        ("onion|ReceivesAction|chop", "you can chop onion", 1),
        ("onion|ReceivesAction|chopped", "onion can be chopped", 1),
        ("pig|NotCapableOf|fly", "pig can fly", -1),
        ("tomato|NotIsA|nut", "tomato is a kind of nut", -1),
        ("table|LocatedNear|chair", "chair is usually found near table", 1),
        ("milk|StoredIn|fridge", "milk stored in fridge", 1),
        ("a: true\n- b|cut_with|c", "a: true - b cut with c", 1),
    ],
)
def test_how_a_triple_is_put(triple, text, sign):
    assert claim(Triple(*triple.split("|"))) == (f" {text}:", sign)


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5)), st.integers(1, 30))
def test_in_a_pack_each_text_sees_itself_and_nothing_else(texts, size):
    seen = {}
    for pack in packs(texts, size):
        tokens = torch.tensor(pack.tokens)
        for text, node in zip(pack.texts, pack.last_nodes, strict=True):
            seen[text] = tokens[pack.attention[node]].tolist()
            assert pack.positions[pack.attention[node]].tolist() == list(range(len(texts[text])))
    assert seen == dict(enumerate(texts))
    beginnings = {tuple(text[: end + 1]) for text in texts for end in range(len(text))}
    assert sum(len(pack.tokens) for pack in packs(texts, 10**6)) == len(beginnings)


def test_an_interrupted_judging_resumes_and_nothing_is_asked_twice(tmp_path):
    asked = []

    def answer(questions):
        for question in questions:
            asked.append(question)
            if asked == ["a", "bb", "ccc"]:
                raise KeyboardInterrupt
            yield {question: len(question)}

    file, questions = tmp_path / "cache", ["a", "bb", "a", "ccc"]
    with pytest.raises(KeyboardInterrupt):
        cached_answers(file, questions, answer)
    for _ in range(2):
        assert cached_answers(file, questions, answer) == {"a": 1, "bb": 2, "ccc": 3}
    assert asked == ["a", "bb", "ccc", "ccc"]
    file.write_text("damaged" * 100)
    with pytest.raises(ModelError, match="Delete it"):
        cached_answers(file, questions, answer)


def test_a_probe_finds_what_the_states_know_and_claims_no_more():
    states = torch.randn(1200, 40, generator=torch.Generator().manual_seed(0))
    labels = (states[:, 3] > 0).numpy()
    probe, _ = fit_probe(1, states[:600], labels[:600].astype(float))
    assert auc(probe(states[600:]).numpy(), labels[600:]) > 0.95
    blind, _ = fit_probe(1, states[:600, 4:], labels[:600].astype(float))
    assert blind(states[600:, 4:]).std() < 0.3


def test_the_shipped_probes_were_fitted_on_todays_wordings():
    from kbcomplete.judge.judge import wording_digest

    assert {read_tensors(file)[1] for file in SHIPPED_PROBES.values()} == {wording_digest()}
    assert all(Probe.load(file).weights.isfinite().all() for file in SHIPPED_PROBES.values())
    assert {one.triple.relation for one in labelled_examples()} == set(RELATIONS.numbers)


@given(
    st.sampled_from([*RELATIONS.numbers, "StoredIn"]),
    st.sampled_from([ASKED, MINED, SCREENED]),
    st.floats(-8, 8),
    st.floats(0, 0.9),
)
def test_either_models_better_opinion_raises_the_confidence(relation, origin, verdict, score):
    verdicts = np.array([verdict, verdict + 1, verdict, np.nan])
    scores = np.array([score, score, score + 0.05, score])
    base, by_judge, by_graph, unjudged = combined(verdicts, scores, [relation] * 4, origin)
    assert 0 < base < by_judge < 1 and base <= by_graph and unjudged == score


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans())))
def test_auc_counts_ties_as_half(rows):
    scores, labels = map(np.array, zip(*rows, (2, True), (2, False), strict=True))
    assert auc(scores, labels) == pytest.approx(roc_auc_score(labels, scores))
    assert auc(scores, labels | True) is None


def test_calibration_error():
    chances, labels = np.array([0.25] * 4 + [1.0] * 4), np.array([1, 0, 0, 0, 1, 1, 0, 0], bool)
    assert calibration_error(chances, labels) == 0.25
