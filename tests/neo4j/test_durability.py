"""No decision is lost."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from helpers import (
    BANJO,
    CELLO,
    KAZOO,
    NEAR,
    add_candidates,
    decided,
    kbc,
    load_triples,
    statuses,
)

import kbcomplete
from kbcomplete import accept, reject, undo

BOLT_COMMIT = b"\x00\x02\xb0\x12\x00\x00"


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


def test_a_backup_is_not_taken_for_one_of_the_users_own_server(own_server_environment, tmp_path):
    assert "your own server" in kbc("db", "backup", tmp_path / "a.zip", succeeds=False).stderr


def test_a_write_of_candidates_that_is_repeated_adds_only_what_is_missing(queue):
    accept(queue, BANJO.key)
    later = kbcomplete.Triple("kazoo", "UsedFor", "music")
    add_candidates(queue, [BANJO, later], run="run2")
    assert [one.triple for one in kbcomplete.list_candidates(queue, run="run2")] == [later]
    assert decided(queue) == {BANJO: "accepted"}
