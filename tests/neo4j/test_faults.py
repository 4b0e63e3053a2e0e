"""Signals, dead servers and full disks. Each ends in a clean resume or a clear message."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import (
    BANJO,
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
from interruptions import SIGNALS, holding, interrupted, wait_until

import kbcomplete
from kbcomplete.demo import CAPTIONS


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


@pytest.mark.long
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


@pytest.mark.long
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
