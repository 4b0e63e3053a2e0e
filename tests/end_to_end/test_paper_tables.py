"""`kbc reproduce mining`: its data sets, its measure, and its quick form."""

import random

import numpy as np
import pytest
from helpers import inputs_for, jsonl, kbc, lines, load_triples, write

import kbcomplete
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.reproduce.mining_paper import networks
from kbcomplete.reproduce.mining_paper.dataset import LABELS, Dataset
from kbcomplete.reproduce.mining_paper.inputs import Inputs
from kbcomplete.reproduce.mining_paper.systems import SYSTEMS
from kbcomplete.util.arrays import pair_keys

THINGS = ["spoon", "fork", "plate", "kettle", "towel", "soap", "rake", "hose"]
PLACES = ["kitchen", "garden", "bathroom", "garage"]
FACTS = [
    *[
        (thing, "AtLocation", PLACES[(n + step) % 4])
        for n, thing in enumerate(THINGS)
        for step in (0, 1)
    ],
    ("kitchen", "HasA", "spoon"),
    ("spoon", "RelatedTo", "fork"),
    ("kitchen", "IsA", "room"),
    ("the", "RelatedTo", "kitchen"),
    ("tea kettle", "AtLocation", "bathroom"),
]


@pytest.fixture
def corpus(graph, tmp_path):
    load_triples(graph, tmp_path, FACTS)
    draw = random.Random(0).choice
    rows = [
        {"sentences": [f"The tea {draw(THINGS)} is there.", f"It is in the {draw(PLACES)}, then."]}
        for _ in range(300)
    ]
    return write(tmp_path / "stories.jsonl", lines(*rows))


@pytest.mark.long
def test_the_quick_form_runs_every_system_and_resumes(
    graph, corpus, own_server_environment, tmp_path, monkeypatch
):
    rows = kbcomplete.reproduce_mining(graph, corpus, quick=True, output=tmp_path / "out")
    f1 = {(row.system, row.split, row.part): row.f1 for row in rows}
    assert len(f1) == len(rows) == 4 * len(SYSTEMS)
    assert (f1["lookup", "random", "test"], f1["lookup", "unseen", "test"]) == (100, 0)
    assert f1["full", "random", "test"] > 70
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        *("instances.jsonl", "statistics.jsonl", "removed-facts.jsonl"),
        *("neighbours.png", "learning-curve.png"),
    }
    instances = jsonl((tmp_path / "out" / "instances.jsonl").read_text())
    ours, _, theirs = jsonl((tmp_path / "out" / "statistics.jsonl").read_text())
    assert sum(one["random"] == "train" for one in instances) == ours["train"]
    assert (ours["instances"], theirs["instances"]) == (len(instances), 244_857)

    options = ["--quick", "--system", "full", "--system", "lookup", "--format", "jsonl"]
    done = kbc("reproduce", "mining", "--corpus", corpus, *options)
    assert "Training" not in done.stderr
    printed = {(row["system"], row["split"], row["part"]): row for row in jsonl(done.stdout)}
    assert {key: row["f1"] for key, row in printed.items()}.items() <= f1.items()
    assert printed["full", "random", "test"]["paper_f1"] == 89.43

    # Neither a damaged result nor one from another graph is taken.
    calls, train = [], networks.network_labels
    monkeypatch.setattr(networks, "network_labels", lambda *given: calls.append(1) or train(*given))
    once = {"systems": "full", "splits": "random", "quick": True}
    for file in graph.home.glob("experiments/*"):
        file.write_bytes(file.read_bytes()[:50])
    assert kbcomplete.reproduce_mining(graph, corpus, **once)[1].f1 == f1["full", "random", "test"]
    load_triples(graph, tmp_path, [("spoon", "MadeOf", "steel")])
    kbcomplete.reproduce_mining(graph, corpus, **once)
    assert len(calls) == 2


def test_instances_are_built_as_in_section_3(graph, corpus):
    read = kbcomplete.Corpus(corpus)
    data = Dataset.build(graph, read, 0.17, None)
    related = {(head, tail): relation for head, relation, tail in FACTS}
    related["spoon", "kitchen"] = "HasA"  # the rarer of two, whichever way it points
    for (one, other), places, window, label in zip(
        data.ends.T, data.positions.T, data.windows.tolist(), data.labels, strict=True
    ):
        words, tokens = (
            (data.words[one], data.words[other]),
            tokenise(" ".join(read.window(window))),
        )
        assert words[0] in THINGS and words[1] in PLACES
        assert tuple(tokens[place] for place in places) == words
        assert LABELS[label] == related.get(words, "None")
    stories = [tokenise(" ".join(one.sentences)) for one in read]
    assert (data.labels > 0).sum() == sum((one[2], one[10]) in related for one in stories)
    assert (data.labels == 0).mean() == pytest.approx(0.17, abs=0.005)

    for split in ("random", "unseen"):
        assert sorted(np.concatenate(list(data.parts(split).values()))) == list(range(len(data)))
    shares = [len(rows) / len(data) for rows in data.parts("random").values()]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.01)
    train, dev, test = (set(data.pairs[rows]) for rows in data.parts("unseen").values())
    assert not (train & dev or train & test or dev & test)


@pytest.mark.parametrize("options", [{"network": "paper"}, {"hops": 2}])
def test_no_batch_sees_an_edge_of_the_data_set(graph, corpus, options):
    read = kbcomplete.Corpus(corpus)
    data = Dataset.build(graph, read, 0.17, None)
    inputs = Inputs(inputs_for(graph, **options), read, data)
    (batch,) = inputs.batches(np.arange(len(data)), len(data))
    names = np.array(inputs.table.names_of(batch.pairs.nodes.numpy()))
    seen = {frozenset(ends) for ends in names[batch.pairs.edge_index.T].tolist()}
    assert seen == {frozenset(fact[::2]) for fact in FACTS[-4:]}
    assert not np.isin(pair_keys(*data.facts[~data.removed, ::2].T), data.pairs).any()
    first = batch.pairs.ends.T.gather(1, batch.turned.long()[:, None])[:, 0]
    assert names[first].tolist() == [data.words[word] for word in data.ends[0, batch.rows]]


def test_mistakes(graph, corpus, tmp_path):
    for options, message in [
        ({"systems": ["best"]}, "no system 'best'"),
        ({"seeds": []}, "at least one seed"),
        ({"output": tmp_path}, "holds the input"),
    ]:
        with pytest.raises(kbcomplete.InputError, match=message):
            kbcomplete.reproduce_mining(graph, corpus, **options)
    with pytest.raises(kbcomplete.InputError, match="only 0 pairs"):
        kbcomplete.reproduce_mining(graph, write(tmp_path / "one.txt", "A spoon in the kitchen."))
