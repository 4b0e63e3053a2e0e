"""The judge in every command. A small model stands where the default one would."""

import shutil
from functools import partial
from types import SimpleNamespace

import pandas
import pytest
import torch
from helpers import BANJO, SMALL_JUDGE, contents, jsonl, kbc, write

import kbcomplete
from kbcomplete import RELATIONS, Triple, list_candidates, mine, predict, score
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.embeddings.encoder_names import QUICK_JUDGE
from kbcomplete.facts import spellings_of
from kbcomplete.judge.judge import Judge, hidden_states
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.judge.statements import PROMPT
from kbcomplete.settings import DEFAULT_MIN_CONFIDENCE

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def small_judge(monkeypatch):
    monkeypatch.setenv("KBC_JUDGE", SMALL_JUDGE)


def confidences(candidates):
    return {one.key: one.confidence for one in candidates}


@pytest.mark.parametrize("in_bfloat16", [False, True])
def test_packed_texts_get_the_states_that_the_whole_model_gives_each_alone(
    monkeypatch, in_bfloat16
):
    from transformers import AutoModel

    monkeypatch.setattr("kbcomplete.judge.language_model.has_bfloat16", lambda _: in_bfloat16)
    files, texts = ModelFiles(SMALL_JUDGE), [" dog can bark:", " cat has fur:", " dog can fly:"]
    model = LanguageModel(files, CPU)
    whole = AutoModel.from_pretrained(files.folder, dtype=torch.float32)
    for text, packed in zip(texts, hidden_states(model, texts, 20), strict=True):
        tokens = torch.tensor([model.tokenizer.encode(PROMPT + text).ids])
        alone = whole(tokens, output_hidden_states=True).hidden_states[20][0, -2:]
        assert torch.cosine_similarity(packed.view(2, -1), alone).min() > 0.995
    (special,) = model.encode([" <|im_end|>"])
    assert model.tokenizer.token_to_id("<|im_end|>") not in special


def test_the_queue_is_ranked_and_cut_by_the_judged_confidence(trained):
    unjudged = mine(trained, CAPTIONS, judge="none", dry_run=True).candidates
    scores = {one.key: one.score for one in unjudged}
    found = mine(trained, CAPTIONS).candidates
    assert len(found) > 20 and found[-1].confidence >= DEFAULT_MIN_CONFIDENCE
    assert sorted(found, key=lambda one: -one.confidence) == found
    assert sorted(found, key=lambda one: -one.score) != found
    assert all(
        one.score == pytest.approx(scores.get(one.key, one.score), abs=1e-3) for one in found
    )
    assert confidences(list_candidates(trained)) == pytest.approx(confidences(found))
    before = contents(trained)
    assert mine(trained, CAPTIONS).added == 0 and contents(trained) == before

    raw = mine(trained, CAPTIONS, unfiltered=True, judge="no/such-model", dry_run=True).candidates
    assert raw and all(one.confidence == one.score for one in raw)


def test_stored_candidates_are_brought_up_to_date_and_stay_so(trained, tmp_path):
    guess = partial(mine, trained, CAPTIONS, basis="inferred")
    unjudged = confidences(guess(judge="none").candidates)
    judged = confidences(guess(min_confidence=0, dry_run=True).candidates)
    mine(trained, write(tmp_path / "a.txt", "A violin of wood."))
    expected = confidences(list_candidates(trained))
    assert len(both := unjudged.keys() & judged.keys()) > 50
    assert all(expected[key] == pytest.approx(judged[key]) for key in both)
    assert all(expected[key] != unjudged[key] for key in unjudged)
    guess(judge="none")
    assert confidences(list_candidates(trained)) == pytest.approx(expected)


def test_the_quick_judge_tells_true_from_false_with_its_shipped_probe():
    true = ["spade|UsedFor|digging", "swan|HasA|wings", "pig|NotCapableOf|fly", "jog|MannerOf|run"]
    false = ["spade|UsedFor|singing", "swan|HasA|wheels", "fish|NotCapableOf|swim", "run|IsA|cup"]
    triples = [Triple(*one.split("|")) for one in true + false]
    verdicts = Judge(QUICK_JUDGE, CPU).verdicts(triples, RELATIONS)
    assert [verdict > 0 for verdict in verdicts] == [True] * 4 + [False] * 4


def test_the_screen_spares_the_judge_what_is_clearly_false(trained, monkeypatch):
    def doubting_is_a(triples, _relations):
        return [-20 if one.relation == "IsA" else 20 for one in triples]

    def believing(_judge, triples, _relations):
        asked.extend(triples)
        return [20] * len(triples)

    monkeypatch.setattr(Judge, "screener", SimpleNamespace(verdicts=doubting_is_a))
    monkeypatch.setattr(Judge, "verdicts", believing)
    for threshold in (None, 0):
        asked = []
        options = {"min_confidence": threshold, "basis": "inferred", "dry_run": True}
        found = mine(trained, CAPTIONS, **options).candidates
        assert found and ("IsA" in {one.relation for one in asked}) == (threshold == 0)


def test_cached_verdicts_need_no_model(trained, monkeypatch):
    first = mine(trained, CAPTIONS, dry_run=True).candidates
    monkeypatch.setattr("kbcomplete.judge.judge.LanguageModel", None)
    assert mine(trained, CAPTIONS, dry_run=True).candidates == first


def test_score_gives_every_row_a_number(trained, tmp_path, own_server_environment):
    rows = [
        ("The Banjo", "used_for", "/c/en/music/n"),
        ("violin", "/r/IsA", "instrument"),
        ("banjo", "IsA", "fruit"),
        ("milk", "StoredIn", "fridge"),
        ("pear", "IsA", "pear"),
        ("'}) `x` a/b <|im_end|>", "=1", "中文" * 9000),
        ("", "IsA", "fruit"),
        BANJO,
    ]
    frame = pandas.DataFrame(rows, columns=["head", "relation", "tail"])
    frame.to_csv(tmp_path / "a.csv")
    before = contents(trained)
    done = kbc("score", tmp_path / "a.csv", "--format", "jsonl")
    scored = pandas.DataFrame(jsonl(done.stdout))
    assert scored[["head", "relation", "tail"]].equals(frame)
    assert scored.known.tolist() == [False, True] + [False] * 6
    assert scored.confidence.between(0, 1).all() and scored.score.between(0, 1).all()
    assert scored.confidence[0] == scored.confidence[7] > scored.confidence[2]
    assert scored.confidence[6] == 0 and "line 8" in done.stderr
    pandas.testing.assert_frame_equal(pandas.DataFrame(score(trained, frame)), scored, rtol=0.002)
    assert contents(trained) == before
    (alone,) = score(trained, [BANJO], judge="none")
    assert alone.confidence == alone.score == pytest.approx(scored.score[0], rel=0.002)


def test_one_triple_has_one_confidence_in_score_and_predict(trained):
    asked = [*list(sample_facts())[::9], BANJO, Triple("violin", "LocatedNear", "pear")]
    together = score(trained, asked)
    for one in together[::-8]:
        (alone,) = predict(trained, one.head, one.relation, one.tail)
        assert (alone.confidence, alone.score) == pytest.approx((one.confidence, one.score), 0.002)
    ranked = predict(trained, "banjo", "UsedFor")
    expected = [one.confidence for one in score(trained, ranked)]
    assert [one.confidence for one in ranked] == pytest.approx(expected, rel=0.002)


def test_the_model_suggests_ends_that_the_graph_lacks(trained):
    concepts = {end for fact in sample_facts() for end in fact[::2]}
    offered = Judge(SMALL_JUDGE, CPU).suggestions("pen", "UsedFor", RELATIONS, for_tail=True)
    assert any("writ" in one for one in offered)
    tails = {one.tail for one in predict(trained, "pen", "UsedFor", top=999)}
    assert tails - concepts and tails - concepts <= {spellings_of(one)[-1] for one in offered}


@pytest.mark.parametrize("asked", [(None, "AtLocation", "kitchen"), ("nurse", "IsA", None)])
def test_no_group_of_people_is_taken_from_the_models_suggestions(trained, monkeypatch, asked):
    offered = ["women", "a woman", "old people", "the irish", "housewives", "white", "spatula"]
    monkeypatch.setattr(Judge, "suggestions", lambda *_, **__: offered)
    ends = {end for one in predict(trained, *asked, top=999) for end in (one.head, one.tail)}
    assert ends & {"woman", "irish", *offered} == {"spatula"}


def test_a_suggestion_is_judged_however_low_its_score(trained, monkeypatch):
    monkeypatch.setattr(Judge, "suggestions", lambda *_, **__: ["zymurgy"])
    monkeypatch.setattr(
        Judge, "verdicts", lambda _, asked, __: [50 * (one.tail == "zymurgy") for one in asked]
    )
    assert predict(trained, "banjo", "UsedFor", top=1)[0].tail == "zymurgy"
    assert predict(trained, "black", "CapableOf", top=1)[0].tail != "zymurgy"


def test_a_judge_that_believes_everything_brings_no_stereotype_into_the_queue(
    trained, tmp_path, monkeypatch
):
    monkeypatch.setattr(Judge, "verdicts", lambda _, triples, __: [20.0] * len(triples))
    text = "Women are in the kitchen.\nThe Irish make music.\nBanjo and music.\n" * 6
    found = mine(trained, write(tmp_path / "a.txt", text), min_confidence=0).candidates
    ends = {end for one in found for end in (one.head, one.tail)}
    assert "banjo" in ends and not ends & {"women", "woman", "irish"}


def test_evaluate_on_labelled_files(trained, tmp_path, own_server_environment):
    true = ["banjo\tIsA\tinstrument", "peach\tIsA\tfruit", "swan\tCapableOf\tswim"]
    false = ["banjo\tIsA\tfruit", "peach\tCapableOf\tswim"]
    rows = [f"{one}\t{int(one in true)}" for one in true + false] + ["violin\tIsA\tinstrument\t0"]
    header = "head\trelation\ttail\tlabel"
    both = write(tmp_path / "both.tsv", "\n".join([header, *rows]))
    only_true = write(tmp_path / "true.tsv", "\n".join([header, *rows[:3]]))
    first, second = jsonl(kbc("evaluate", "--judged", both, only_true, "--format", "jsonl").stdout)
    assert [first[name] for name in ("file", "triples", "true", "known")] == ["both.tsv", 5, 3, 1]
    assert first["auc"] == first["graph_auc"] == 1 and first["judge_auc"] > 0.5
    mean = sum(one.confidence for one in score(trained, only_true)) / 3
    assert (second["auc"], second["ece"]) == (None, pytest.approx(1 - mean, abs=0.002))
    with pytest.raises(kbcomplete.InputError, match="line 2: 'maybe' is no label"):
        kbcomplete.evaluate_judged(trained, write(both, f"{header}\n{true[0]}\tmaybe"))


def test_a_judge_that_cannot_be_used_is_refused(trained, tmp_path):
    with pytest.raises(kbcomplete.ModelError, match=r"has no config\.json"):
        score(trained, [BANJO], judge=tmp_path)
    shutil.copytree(ModelFiles(SMALL_JUDGE).fetch(), folder := tmp_path / "model")
    write(folder / "model.safetensors", "cut short")
    with pytest.raises(kbcomplete.ModelError, match="Cannot load"):
        score(trained, [BANJO], judge=folder)
