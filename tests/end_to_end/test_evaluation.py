import gzip
import shutil

import numpy as np
import pytest
from helpers import contents, inputs_for, jsonl, kbc, load_triples, write
from playwright.sync_api import sync_playwright

import kbcomplete
from kbcomplete import Triple
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.evaluation import splits
from kbcomplete.evaluation.metrics import ranking_of
from kbcomplete.relations import RELATIONS
from kbcomplete.settings import PARTS
from kbcomplete.training.graph_model import obtaining as models
from kbcomplete.training.graph_model import trainer as training
from kbcomplete.training.graph_model.recorded_batches import recorded_batches
from kbcomplete.util.arrays import pair_ends


def test_evaluate_agrees_with_mining_a_graph_that_lacks_the_facts(
    sample, tmp_path, short_training, evaluating_in_place
):
    protocol = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS))
    evaluation = kbcomplete.evaluate(sample, CAPTIONS, salts=["1"])
    split, names = protocol.hiding_pairs("1"), protocol.names
    sample.write("MATCH (n) DETACH DELETE n")
    visible = [(names[h], kbcomplete.RELATIONS[r].name, names[t]) for h, r, t in split.visible]
    load_triples(sample, tmp_path, visible)
    mined = kbcomplete.mine(
        sample, CAPTIONS, dry_run=True, unfiltered=True, min_confidence=0, top=10**7
    )

    keys = split.pools["consecutive"]
    places = {
        (names[ends[end]], names[ends[1 - end]]): (end, row)
        for row, ends in enumerate(pair_ends(keys).tolist())
        for end in (0, 1)
    }
    scores = np.full((2, len(keys), len(RELATIONS.numbers)), np.nan)
    for one in mined.candidates:
        if place := places.get((one.head, one.tail)):
            scores[*place, RELATIONS.numbers[one.relation]] = one.confidence
    expected = ranking_of(scores, split.hidden.of(keys), "all", RELATIONS).figures()
    first = evaluation.rows[0]
    assert (first.pool, first.relations, first.facts) == ("consecutive", "all", expected.facts)
    assert first.ap == pytest.approx(expected.ap, abs=0.01)


@pytest.mark.long
def test_the_command_writes_a_report_and_leaves_no_trace(trained, own_server_environment, tmp_path):
    corpus, report = shutil.copy(CAPTIONS, tmp_path / "<b>&.txt"), tmp_path / "report.html"
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    before = contents(trained), sorted(trained.home.rglob("*"))
    arguments = ("--corpus", corpus, "--salt", "1", "--report", report, "--format", "jsonl")
    rows = jsonl(kbc("evaluate", *arguments, TMPDIR=scratch).stdout)
    assert (contents(trained), sorted(trained.home.rglob("*"))) == before
    assert not list(scratch.glob("kbc-*"))

    by_kind = {(row["pool"], row["relations"]): row for row in rows}
    assert by_kind["sentence", "typed"]["ap"] > 0.3
    relations = [row for row in rows if row["relations"] in RELATIONS.numbers]
    assert sum(row["facts"] for row in relations) == by_kind["consecutive", "all"]["facts"]

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(report.as_uri())
        assert page.inner_text("h1") == "Hidden pairs: <b>&.txt"
        assert page.locator("tr").count() == 1 + len(rows)
        assert page.evaluate("document.images[0].naturalWidth") > 0


def test_unrelated_captions_are_evaluated_within_their_sentences(
    sample, tmp_path, short_training, evaluating_in_place
):
    sentences = [text for document in kbcomplete.Corpus(CAPTIONS) for text in document.sentences]
    corpus, report = write(tmp_path / "a.txt", "\n".join(sentences)), tmp_path / "a.html"
    rows = kbcomplete.evaluate(sample, corpus, salts="1", report=report).rows
    assert "consecutive" not in {row.pool for row in rows}
    assert ("sentence", "IsA") in {(row.pool, row.relations) for row in rows}
    assert "<q>sentence</q>" in report.read_text()


@pytest.mark.parametrize("part", PARTS)
def test_a_part_that_is_left_out_has_no_say(sample, part, monkeypatch):
    monkeypatch.setattr(training, "_MOST_EPOCHS", 1)
    inputs = inputs_for(sample, CAPTIONS, without=(part,))
    stored = models.train_on(inputs)
    network, (batch, _) = stored.network(inputs.device), recorded_batches(stored.folder, "cpu")[0]
    present = {
        "text": bool(batch.statistics.any()),
        "context": network.context is not None,
        "graph": bool(batch.similarity.any() or len(batch.path_pair)),
        "gcn": bool(len(batch.message_target)),
        "pair-head": hasattr(network.head, "together"),
    }
    implied = {"graph": "gcn"}.get(part, part)
    assert {name for name in PARTS if not present[name]} == {part, implied, "context"}


@pytest.fixture
def small_cn100k(tmp_path):
    facts = list(sample_facts())
    false = [Triple(one.head, *other[1:]) for one, other in zip(facts, facts[::-1], strict=True)]

    def lines(triples, label):
        return "".join(f"{r}\t{h}\t{t}\t{label}\r\n" for h, r, t in triples)

    train = [fact for place, fact in enumerate(facts) if place % 20 > 2]
    write(tmp_path / "train100k.txt.gz", gzip.compress(lines(train, 1.58).encode()))
    for start, name in enumerate(["dev1", "dev2", "test"]):
        rare = [("a/b", "NotIsA", "unseen phrase")]
        text = lines(facts[start::20] + rare, 1) + lines(false[start::20], 0)
        write(tmp_path / f"{name}.txt", "\ufeff" + text)
    return tmp_path


@pytest.mark.long
def test_reproduce_cn100k(small_cn100k):
    rows = jsonl(kbc("reproduce", "cn100k", "--data", small_cn100k, "--format", "jsonl").stdout)
    ours, constant = (row for row in rows if row["subset"] == "all")
    assert (ours["system"], constant["system"]) == ("kbc", "constant")
    assert ours["accuracy"] > 0.75 > 0.52 > constant["accuracy"]
    assert ours["mrr"] > 0.2 > 0.01 > constant["mrr"]


def test_a_bad_cn100k_folder(small_cn100k):
    write(small_cn100k / "dev2.txt", "IsA\tdog\tpet\t1\nIsA dog pet 1\n")
    with pytest.raises(kbcomplete.InputError, match=r"dev2\.txt, line 2"):
        kbcomplete.reproduce_cn100k(small_cn100k)
    with pytest.raises(kbcomplete.InputError, match=r"neither train100k\.txt"):
        kbcomplete.reproduce_cn100k(small_cn100k / "absent")
