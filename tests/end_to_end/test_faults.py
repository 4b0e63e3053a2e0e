"""Signals, dead servers and full disks. Each ends in a clean resume or a clear message."""

import os
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import psutil
import pytest
from helpers import (
    KBC,
    contents,
    jsonl,
    kbc,
    load_triples,
)
from interruptions import SIGNALS, holding, interrupted, wait_until

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.mining import mine as mining


def without_times(graph):
    graph.write("MATCH (run:KbcRun) REMOVE run.started")
    return contents(graph)


@pytest.mark.long
def test_an_interrupted_import_and_a_server_that_dies_during_a_mine(
    new_home, trained, demo, sample_file, monkeypatch
):
    home, file = new_home("mes données"), sample_file
    for by in SIGNALS:
        with interrupted(by, "load-conceptnet", file, "--home", home):
            wait_until(lambda: list(home.glob("neo4j/.staging*/draft/new/facts.csv")))
        assert (
            "Run `kbc load-conceptnet` first"
            in kbc("candidates", "--home", home, succeeds=False).stderr
        )
    kbc("load-conceptnet", file, "--home", home)
    assert not list(home.glob("neo4j/.*"))
    shutil.copytree(demo.home / "models", home / "models")
    kbcomplete.mine(trained, CAPTIONS)

    server, stored = kbcomplete.ManagedServer(home), mining.stored_candidates

    def kill_then_read(graph):
        psutil.Process(server.status().pid).kill()
        with ThreadPoolExecutor(3) as pool:  # as the sampler reads
            *_, last = pool.map(stored, [graph] * 3)
        return last

    monkeypatch.setattr(mining, "stored_candidates", kill_then_read)
    with kbcomplete.connect(home) as graph:
        kbcomplete.mine(graph, CAPTIONS)
        assert without_times(graph) == without_times(trained)


@pytest.mark.long
def test_interrupted_training_and_writing_give_the_undisturbed_result(
    sample, demo, demo_run, own_server_environment
):
    mine = ("mine", "--corpus", CAPTIONS, "--min-confidence", 0.8)
    for by in SIGNALS:
        with interrupted(by, *mine) as command:
            next(line for line in command.stderr if line.startswith("Epoch"))
    for by in SIGNALS:
        with (
            holding(sample, "MATCH (s:KbcSchema) SET s.held = true") as is_waiting,
            interrupted(by, *mine),
        ):
            wait_until(is_waiting)
    kbc(*mine)
    ((resumed,), (straight,)) = (
        list(one.home.glob("models/*/weights.*")) for one in (sample, demo)
    )
    assert resumed.read_bytes() == straight.read_bytes()
    assert {one.key: asdict(one) for one in kbcomplete.list_candidates(sample)} == {
        one["key"]: one for one in jsonl(demo_run[1].stdout)
    }
    assert [path.name for path in (sample.home / "models").iterdir() if path.name != ".lock"] == [
        resumed.parent.name
    ]


@pytest.mark.long
def test_two_mines_at_once_train_once_and_count_evidence_once(sample, own_server_environment):
    arguments = [KBC, "mine", "--corpus", CAPTIONS]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    mines = [
        subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=environment)
        for _ in range(2)
    ]
    told = "".join(one.communicate()[1] for one in mines)
    assert [one.returncode for one in mines] == [0, 0], told
    assert told.count("Training a model") == told.count("added 0 to") == 1
    (banjo,) = kbcomplete.list_candidates(sample, concept="banjo", relations="UsedFor")
    assert (banjo.support, len(banjo.evidence)) == (1, 1)


def test_once_all_is_cached_nothing_asks_the_network(trained, own_server_environment):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        names = ("HF_ENDPOINT", "KBC_MAVEN_URL", "https_proxy", "http_proxy")
        kbc(
            "mine",
            "--corpus",
            "-",
            stdin="A banjo makes unheard music.",
            **dict.fromkeys(names, address),
        )
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_a_model_from_another_graph_is_not_used(graph, demo, tmp_path, short_training):
    facts = list(kbcomplete.demo.sample_facts())
    load_triples(graph, tmp_path, [one[::-1] for one in facts])
    shutil.copytree(demo.home / "models", graph.home / "models")
    assert kbcomplete.mine(graph, CAPTIONS).trained


@pytest.mark.parametrize("change", [pytest.param("restore", marks=pytest.mark.long), "load"])
def test_a_mine_writes_nothing_into_a_graph_that_changed_under_it(
    new_home, trained, tmp_path, monkeypatch, change
):
    graph, stored, after = trained, mining.stored_candidates, []
    if change == "restore":
        graph = kbcomplete.connect(new_home())
        kbcomplete.load_conceptnet(graph, kbcomplete.write_sample(tmp_path).assertions)
        shutil.copytree(trained.home / "models", graph.home / "models")
        graph.server.stop()
        kbcomplete.backup(tmp_path / "a.zip", graph.home)

    def change_then_read(graph):
        if change == "restore":
            kbcomplete.restore(tmp_path / "a.zip", graph.home)
        else:
            load_triples(graph, tmp_path, [("yak", "IsA", "animal")])
        after.extend(contents(graph))
        return stored(graph)

    monkeypatch.setattr(mining, "stored_candidates", change_then_read)
    graph.close()
    with graph:
        with pytest.raises(kbcomplete.GraphError, match=f"was {change}.* while this command ran"):
            kbcomplete.mine(graph, CAPTIONS)
        assert contents(graph) == after
