"""No decision is lost."""

import shutil
import socket
import socketserver
import stat
import subprocess
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import (
    BANJO,
    CELLO,
    KAZOO,
    KBC,
    NEAR,
    QUEUE,
    add_candidates,
    contents,
    decided,
    kbc,
    load_triples,
    statuses,
    write,
)

import kbcomplete
from kbcomplete import InputError, Triple, accept, reject, undo
from kbcomplete.demo import CAPTIONS

BOLT_COMMIT = b"\x00\x02\xb0\x12\x00\x00"


def test_decisions_survive_a_reload_and_mining_again(mined, demo):
    accept(mined, BANJO.key, note="kept")
    reject(mined, CELLO.key)
    history = kbcomplete.history(mined)
    kbcomplete.load_conceptnet(mined, demo.home / "sample-assertions.csv")
    kbcomplete.mine(mined, CAPTIONS)
    assert decided(mined) == {BANJO: "accepted", CELLO: "rejected"}
    assert kbcomplete.history(mined) == history


def test_a_newer_dump_keeps_decisions_and_owns_the_facts_that_it_has(queue, tmp_path):
    accept(queue, [BANJO.key, KAZOO.key])
    reject(queue, CELLO.key)
    before = statuses(queue)
    assert load_triples(queue, tmp_path, [BANJO, CELLO, NEAR[::-1]]).new_facts == 2
    del before[NEAR]
    assert statuses(queue) == before
    undo(queue, [BANJO.key, KAZOO.key])
    query = "MATCH (a)-[:UsedFor|IsA]->() WHERE a.name IN ['banjo', 'kazoo'] RETURN a.name"
    assert [row[0] for row in queue.read(query)] == ["banjo"]


@contextmanager
def dropping_a_commit(graph, delivered):
    """The same graph through a relay that hangs up at the commit of the first decision."""
    target, dropped = urlsplit(graph.endpoint.uri), []

    def answer(server, client, deaf):
        with suppress(OSError):
            while (data := server.recv(1 << 16)) and not deaf.is_set():
                client.sendall(data)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            deciding, deaf = False, threading.Event()
            with socket.create_connection((target.hostname, target.port)) as server:
                answers = threading.Thread(target=answer, args=(server, self.request, deaf))
                answers.start()
                while data := self.request.recv(1 << 16):
                    deciding |= b"verdicts" in data
                    if deciding and BOLT_COMMIT in data and not dropped:
                        dropped.append(deaf.set())
                        if delivered:
                            server.sendall(data)
                            answers.join()
                        break
                    server.sendall(data)
                server.shutdown(socket.SHUT_RDWR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        uri = f"bolt://127.0.0.1:{relay.server_address[1]}"
        with kbcomplete.connect(graph.home, uri=uri, password=graph.endpoint.password) as through:
            yield through
        relay.shutdown()
    assert dropped


@pytest.mark.parametrize("delivered", [True, False])
def test_a_connection_dropped_at_commit_decides_once_and_undoes_once(queue, delivered):
    reject(queue, CELLO.key)
    with dropping_a_commit(queue, delivered) as flaky:
        assert [one.key for one in accept(flaky, BANJO.key).changed] == [BANJO.key]
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}
    assert len(kbcomplete.history(queue)) == 2
    with dropping_a_commit(queue, delivered) as flaky:
        assert [one.key for one in undo(flaky)] == [BANJO.key]
    assert decided(queue) == {CELLO: "rejected"}


def test_a_server_killed_mid_write_and_a_backup_of_what_it_left(new_home, demo, tmp_path):
    home, elsewhere, file = new_home("hôme one"), new_home("other"), tmp_path / "graph.zip"
    many = [Triple("pear", "MadeOf", f"part {number}") for number in range(5000)]
    with kbcomplete.connect(home) as graph:
        kbcomplete.load_conceptnet(graph, demo.home / "sample-assertions.csv")
        shutil.copytree(demo.home / "models", home / "models")
        add_candidates(graph, QUEUE + many)
        accept(graph, BANJO.key, note="kept")
        reject(graph, CELLO.key)
        before = contents(graph)

        with subprocess.Popen([KBC, "accept", "--relation", "MadeOf", "--home", home]) as writer:
            busy = "SHOW TRANSACTIONS YIELD activeLockCount WHERE activeLockCount > 500 RETURN *"
            while not graph.read(busy):
                assert writer.poll() is None
                time.sleep(0.01)
            psutil.Process(graph.server.status().pid).kill()
            writer.kill()
        graph.close()
        asked = [kbcomplete.Question(f"Tea {n}.", "What?", ["tea", "soup"], 0) for n in range(3)]
        reader = kbcomplete.qa_train(graph, asked, members="lr")
        kbc("db", "backup", file, "--home", home)
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        *_, interrupted = sorted(set(contents(graph)) - set(before))
        assert "KbcBatch" in interrupted
        before = sorted([*before, interrupted])
        assert contents(graph) == before

        accept(graph, KAZOO.key)
        later = contents(graph)
        graph.close()
        replaced = kbcomplete.restore(file, home)
        assert graph.server.status().running
        assert contents(graph) == before
    with kbcomplete.connect(new_home(replaced)) as graph:
        assert contents(graph) == later

    kbc("db", "restore", file, "--home", elsewhere)
    with kbcomplete.connect(elsewhere) as graph:
        assert contents(graph) == before
        assert not kbcomplete.mine(graph, CAPTIONS).trained
        assert kbcomplete.qa_answer(graph, asked) == kbcomplete.qa_answer(
            graph, asked, model=reader.folder
        )
        assert undo(graph) == [], "the killed batch is the last, and it decided nothing"
        undo(graph)
        assert decided(graph) == {BANJO: "accepted"}

    whole = file.read_bytes()
    assert (home / "password").read_bytes() not in whole
    with pytest.raises(InputError, match="replaces nothing"):
        kbcomplete.backup(file, home)
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as other:
        other.writestr("a.txt", "a")
    encrypted = bytearray(whole)
    encrypted[whole.rindex(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(InputError, match="is encrypted"):
        kbcomplete.restore(write(tmp_path / "bad.zip", bytes(encrypted)), elsewhere)
    for bad in (
        whole[:-100],
        whole[:500] + b"bits" + whole[504:],
        (tmp_path / "other.zip").read_bytes(),
    ):
        with pytest.raises(InputError, match="Nothing was changed"):
            kbcomplete.restore(write(tmp_path / "bad.zip", bad), elsewhere)
    with kbcomplete.connect(elsewhere) as graph:
        assert decided(graph) == {BANJO: "accepted"}


def test_a_backup_is_not_taken_for_one_of_the_users_own_server(own_server_environment, tmp_path):
    assert "your own server" in kbc("db", "backup", tmp_path / "a.zip", succeeds=False).stderr


def test_a_write_of_candidates_that_is_repeated_adds_only_what_is_missing(queue):
    accept(queue, BANJO.key)
    later = kbcomplete.Triple("kazoo", "UsedFor", "music")
    add_candidates(queue, [BANJO, later], run="run2")
    assert [one.triple for one in kbcomplete.list_candidates(queue, run="run2")] == [later]
    assert decided(queue) == {BANJO: "accepted"}
