import gzip
import shutil

import numpy as np
import pytest
from helpers import QUEUE, add_candidates, contents, inputs_for, jsonl, kbc, load_triples, write
from playwright.sync_api import sync_playwright

import kbcomplete
from kbcomplete import Triple
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.evaluation import hidden_facts, splits
from kbcomplete.evaluation.metrics import ranking_of
from kbcomplete.relations import RELATIONS
from kbcomplete.reproduce.cn100k.files import Cn100k, read_cn100k
from kbcomplete.reproduce.cn100k.reproduction import filtered_ranks, measure
from kbcomplete.settings import PARTS
from kbcomplete.training.graph_model import obtaining as models
from kbcomplete.training.graph_model import trainer as training
from kbcomplete.training.graph_model.recorded_batches import recorded_batches
from kbcomplete.util.arrays import pair_ends


def test_the_pools(graph, tmp_path, monkeypatch):
    words = ["dog", "bark", "male", "the", "x", "cat", "hot dog", "fire", "tree"]
    load_triples(graph, tmp_path, [(word, "IsA", "word") for word in words])
    text = "The [male] has x dogs that bark. A cat eats a hot dog. A fire tree.\nBark."
    corpus = kbcomplete.Corpus(write(tmp_path / "a.txt", text))
    protocol = splits.Protocol(graph, corpus)
    monkeypatch.setattr(splits, "HIDDEN_PAIRS", 1.0)
    assert not any(map(len, protocol.hiding_pairs("").pools.values())), "no word has an edge left"

    monkeypatch.setattr(protocol, "_has_edge", lambda _: np.ones(99, bool))
    pools = {
        name: {"+".join(sorted(map(protocol.names.get, ends))) for ends in pair_ends(keys).tolist()}
        for name, keys in protocol.hiding_pairs("").pools.items()
    }
    assert pools == {
        "consecutive": {"cat+dog", "bark+cat", "bark+dog", "cat+tree", "dog+tree"},
        "sentence": {"bark+dog", "cat+dog"},
        "phrases": {"dog+hot dog", "bark+hot dog", "hot dog+tree"},
    }


def test_evaluate_agrees_with_mining_a_graph_that_lacks_the_facts(sample, tmp_path, short_training):
    evaluation = kbcomplete.evaluate(sample, CAPTIONS, salts=["1"])
    protocol = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS))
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


def test_unrelated_captions_are_evaluated_within_their_sentences(sample, tmp_path, short_training):
    sentences = [text for document in kbcomplete.Corpus(CAPTIONS) for text in document.sentences]
    corpus, report = write(tmp_path / "a.txt", "\n".join(sentences)), tmp_path / "a.html"
    rows = kbcomplete.evaluate(sample, corpus, salts="1", report=report).rows
    assert "consecutive" not in {row.pool for row in rows}
    assert ("sentence", "IsA") in {(row.pool, row.relations) for row in rows}
    assert "<q>sentence</q>" in report.read_text()


def test_hiding_concepts_pairs_one_that_is_gone_with_one_that_is_not(sample, monkeypatch):
    monkeypatch.setattr(splits, "RECURRING", 1)
    split = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS)).hiding_concepts("1")
    keys = split.pools["consecutive"]
    assert split.hidden.links(keys).any()
    assert (np.isin(pair_ends(keys), split.visible[:, ::2]).sum(axis=1) == 1).all()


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
        "gcn": network.knowledge is not None,
        "pair-head": hasattr(network.head, "together"),
    }
    implied = {"text": "context", "graph": "gcn"}.get(part, part)
    assert {name for name in PARTS if not present[name]} == {part, implied}


def test_a_corpus_with_nothing_to_find_starts_no_training(sample, tmp_path, monkeypatch):
    for step in ("temporary_graph", "train_on"):
        monkeypatch.setattr(hidden_facts, step, lambda *_: pytest.fail("it went on"))
    with pytest.raises(kbcomplete.InputError, match="nothing to find"):
        kbcomplete.evaluate(sample, write(tmp_path / "a.txt", "A violin and a peach."))


def test_accepted_candidates_are_no_ground_truth(sample):
    def protocol():
        made = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS))
        return sorted(made.spelled(made.facts)), made.uris

    before = protocol()
    add_candidates(sample, QUEUE)
    kbcomplete.accept(sample, min_confidence=0)
    assert protocol() == before


def test_ranks_are_filtered_and_go_both_ways():
    asked, other = Triple("dog", "IsA", "pet"), Triple("dog", "IsA", "animal")
    data = Cn100k([(other, 2.0), (Triple("cat", "HasA", "fur"), 1.0)], [], [(asked, 1.0)])
    scores = [{"animal": 3.0, "fur": 2.0, "pet": 1.0}, {"cat": 1.0}]
    # The tail trails `fur` alone. The head trails `cat`, and ties with the three others.
    assert filtered_ranks(data, [asked], lambda _: scores).tolist() == [[2, 3.5]]


def test_a_constant_scorer_gets_chance_on_the_real_cn100k(real_data):
    data = read_cn100k(real_data / "cn100k")
    assert list(map(len, data)) == [100_000, 2400, 2400]
    whole, seen, unseen = measure(
        "constant", data, lambda triples: np.ones(len(triples)), lambda asked: [{}] * len(asked)
    )
    assert (whole.accuracy, whole.hits_at_10) == (0.5, 0)
    assert whole.mrr == pytest.approx(2 / 78_000, rel=0.05)
    assert seen.triples + unseen.triples == whole.triples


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
