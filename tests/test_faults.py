"""Signals, dead servers and full disks. Each ends in a clean resume or a clear message."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from helpers import (
    BANJO,
    KBC,
    QUEUE,
    add_candidates,
    contents,
    decided,
    kbc,
    load_triples,
    row,
    wipe,
    write,
)
from interruptions import holding, interrupted, wait_until

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.mining import mine as mining
from kbcomplete.server import config

SIGNALS = (signal.SIGINT, signal.SIGKILL)


def without_times(graph):
    graph.write("MATCH (run:KbcRun) REMOVE run.started")
    return contents(graph)


def test_an_interrupted_download_leaves_nothing_behind(
    graph, own_server_environment, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("KBC_CACHE", str(cache := tmp_path / "cache"))
    text = row("IsA", "/c/en/dog", "/c/en/pet")
    for by in SIGNALS:
        with socket.create_server(("127.0.0.1", 0)) as stalling:
            stalling.settimeout(60)
            with interrupted(
                by, "load-conceptnet", f"http://127.0.0.1:{stalling.getsockname()[1]}/a.csv"
            ):
                connection, _ = stalling.accept()
                connection.sendall(
                    f"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n{text}".encode()
                )
            connection.close()
        assert contents(graph) == []
    write(site.folder / "a.csv", text)
    assert kbcomplete.load_conceptnet(graph, f"{site.url}/a.csv").facts == 1
    assert not list((cache / "downloads").iterdir())


def test_an_interrupted_load_is_not_mined_and_is_finished_by_the_next(
    graph, own_server_environment, tmp_path
):
    earlier = [("dog", "HasA", "tail")]
    file = write(
        tmp_path / "a.csv",
        row("IsA", "/c/en/cat", "/c/en/pet") + row("HasA", "/c/en/dog", "/c/en/tail"),
    )
    load_triples(graph, tmp_path, earlier)
    kbcomplete.load_conceptnet(graph, file)
    undisturbed = contents(graph)
    for by in SIGNALS:
        wipe(graph)
        load_triples(graph, tmp_path, earlier)
        with (
            holding(graph, "MATCH ()-[r:HasA]->() SET r.weight = 2") as is_waiting,
            interrupted(by, "load-conceptnet", file),
        ):
            wait_until(is_waiting)
        assert graph.read("MATCH ()-[r:IsA]->() RETURN r")
        with pytest.raises(kbcomplete.GraphError, match="has not finished"):
            kbcomplete.mine(graph, CAPTIONS)
        kbcomplete.load_conceptnet(graph, file)
        assert contents(graph) == undisturbed


def test_an_interrupted_import_and_a_server_that_dies_during_a_mine(
    new_home, trained, demo, monkeypatch
):
    home, file = new_home("mes données"), demo.home / "sample-assertions.csv"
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


def test_interrupted_training_and_writing_give_the_undisturbed_result(
    sample, demo, own_server_environment
):
    mine = ("mine", "--corpus", CAPTIONS, "--min-confidence", 0.7)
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
    assert kbcomplete.list_candidates(sample) == kbcomplete.list_candidates(demo)
    assert [path.name for path in (sample.home / "models").iterdir() if path.name != ".lock"] == [
        resumed.parent.name
    ]


def test_two_mines_at_once_train_once_and_count_evidence_once(sample, demo, own_server_environment):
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


def test_a_stale_pid_file_gets_no_stranger_signalled(tmp_path):
    server = kbcomplete.ManagedServer(tmp_path)
    (server.neo4j_home / "run").mkdir(parents=True)
    with subprocess.Popen(
        [sys.executable, "-c", "input()", "neo4j", tmp_path], stdin=subprocess.PIPE
    ) as stranger:
        write(server.neo4j_home / "run" / "neo4j.pid", str(stranger.pid))
        assert not server.status().running and not server.stop()
        stranger.communicate(b"\n")
    assert stranger.returncode == 0


def test_a_killed_evaluation_leaves_no_server():
    script = (
        "from kbcomplete.graph.temporary import temporary_graph\n"
        "with temporary_graph([('/c/en/a', 'IsA', '/c/en/b')]) as graph:\n"
        "    print(graph.home, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as owner:
        home = Path(owner.stdout.readline().strip())
        assert kbcomplete.ManagedServer(home).status().running
        owner.kill()
    wait_until(lambda: not home.exists())
    assert not kbcomplete.ManagedServer(home).status().running


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "tmpfs", folder]).returncode:
        pytest.skip("only root can mount a small disk")
    yield folder
    kbcomplete.ManagedServer(folder / "home").stop()
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk, tmp_path):
    home, facts = small_disk / "home", small_disk / "facts.jsonl"
    with kbcomplete.connect(home) as graph:
        kbcomplete.load_conceptnet(graph, kbcomplete.write_sample(tmp_path).assertions)
        add_candidates(graph, QUEUE)
        kbcomplete.accept(graph, BANJO.key)
        kbcomplete.export(graph, facts)
    exported = facts.read_text()
    big = write(
        tmp_path / "a.csv", "".join(row("IsA", f"/c/en/a{n}", "/c/en/b") for n in range(5000))
    )
    long = write(tmp_path / "a.txt", "A dog runs after a ball in the park.\n" * 100_000)
    with pytest.raises(OSError, match="No space"):
        write(small_disk / "filler", bytes(120 << 20))

    assert "disk is full" in kbc("export", facts, "--home", home, succeeds=False).stderr
    assert "disk is full" in kbc("inspect", long, succeeds=False, TMPDIR=small_disk).stderr
    assert "is full" in kbc("load-conceptnet", big, "--home", home, succeeds=False).stderr
    assert facts.read_text() == exported

    (small_disk / "filler").unlink()
    kbc("db", "stop", "--home", home)
    with kbcomplete.connect(home) as graph:
        assert kbcomplete.load_conceptnet(graph, big).facts == 5000
        assert decided(graph) == {BANJO: "accepted"}


@pytest.mark.parametrize(
    ("gigabytes", "heap", "cache"), [(2, 512, 256), (8, 1024, 512), (64, 2048, 1024)]
)
def test_the_servers_memory_follows_the_machine(monkeypatch, gigabytes, heap, cache):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes << 30))
    assert config.heap_mb() == heap
    assert config.settings_for(config.Ports(1, 2))["server.memory.pagecache.size"] == f"{cache}m"


@pytest.mark.parametrize("change", ["restore", "load"])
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
