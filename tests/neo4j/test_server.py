import shutil
import socket
import stat
import subprocess
import zipfile
from urllib.parse import urlsplit

import psutil
import pytest
from helpers import BANJO, KBC, decided, jsonl, kbc

import kbcomplete
from kbcomplete.server import class_archive


def test_commands_share_a_server_and_homes_do_not(new_home):
    one, other = new_home("my café"), new_home("other")
    commands = [
        subprocess.Popen([KBC, "db", "start", "--home", home], stdout=subprocess.PIPE, text=True)
        for home in (one, one, other)
    ]
    answers = [command.communicate()[0] for command in commands]
    assert [command.returncode for command in commands] == [0, 0, 0]
    assert answers[0] == answers[1] != answers[2]

    with kbcomplete.connect(one) as first, kbcomplete.connect(other) as second:
        first.write("CREATE (:Note)")
        assert second.read("MATCH (n) RETURN count(n)")[0][0] == 0
        assert first.endpoint.password != second.endpoint.password

    assert "is stopped" in kbc("db", "stop", "--home", one).stdout
    running = [
        jsonl(kbc("db", "status", "--home", home, "--format", "jsonl").stdout)[0]["running"]
        for home in (one, other)
    ]
    assert running == [False, True]


def test_a_stop_hands_the_list_of_classes_to_the_archives_builder(tmp_path, monkeypatch):
    archive, started = tmp_path / "classes.jsa", []
    monkeypatch.setattr(class_archive, "_archive_file", lambda: archive)
    monkeypatch.setattr(subprocess, "Popen", lambda command, **_: started.append(command))
    (listing,) = class_archive.archive_flags(may_list=True)
    usable = b"java/lang/Object\n" + class_archive._FIRST_QUERY + b"\n"
    for classes in (b"java/lang/Object\n", usable + b"@" * 5000 + b"\njava/la"):
        (tmp_path / listing.partition("=")[2]).write_bytes(classes)
        class_archive.build_in_background(tmp_path)
    assert len(started) == 1 and archive.with_suffix(".txt").read_bytes() == usable
    archive.touch()
    assert f"-XX:SharedArchiveFile={archive}" in class_archive.archive_flags(may_list=True)


def test_server_is_private_and_silent(shared_server, graph):
    process = psutil.Process(shared_server.status().pid)
    listening = [link.laddr.ip for link in process.net_connections() if link.status == "LISTEN"]
    assert len(listening) == 2
    assert set(listening) <= {"127.0.0.1", "::ffff:127.0.0.1"}
    settings = dict(graph.read("SHOW SETTINGS YIELD name, value RETURN name, value"))
    assert settings["dbms.usage_report.enabled"] == settings["client.allow_telemetry"] == "false"

    password = graph.endpoint.password
    assert stat.S_IMODE(shared_server.password_file.stat().st_mode) == 0o600
    assert password not in " ".join(process.cmdline()) + repr(graph.endpoint)
    assert not any(password in log.read_text() for log in shared_server.home.rglob("*.log"))


def test_a_killed_server_comes_back_with_its_data_though_its_port_is_taken(new_home):
    server = kbcomplete.ManagedServer(new_home())
    server.home.mkdir()
    server.password_file.write_text('-my "own" \\ #pässword', encoding="utf-8")
    with kbcomplete.connect(server.home) as graph:
        graph.write("CREATE (:Note {text: 'kept'})")
    before = server.status()
    process = psutil.Process(before.pid)
    process.kill()
    process.wait()
    assert not server.status().running
    with socket.create_server(("127.0.0.1", urlsplit(before.uri).port)), graph:
        assert graph.read("MATCH (n:Note) RETURN n.text")[0][0] == "kept"
    assert server.status().uri != before.uri
    assert server.status().browser == before.browser


def test_env_lets_another_client_in(shared_server):
    lines = kbc("db", "env", "--home", shared_server.home).stdout.splitlines()
    variables = dict(line.split("=") for line in lines)
    assert list(variables) == ["NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        with kbcomplete.connect() as graph:
            assert graph.server is None
            assert graph.read("RETURN 1")[0][0] == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"NEO4J_PASSWORD": "wrong-secret"}, "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ({"NEO4J_DATABASE": "absent"}, "absent"),
        ({"NEO4J_URI": "bolt://127.0.0.1:1"}, "Cannot talk to bolt://127.0.0.1:1"),
        ({"NEO4J_URI": "neo4j://127.0.0.1:1"}, "Connection refused"),
        ({"NEO4J_URI": "http://127.0.0.1:1"}, "must look like bolt://"),
        ({"NEO4J_URI": "bolt://127.0.0.1:1?password=wrong-secret"}, "must look like bolt://"),
        ({"NEO4J_URI": "neo4j://127.0.0.1:1/?policy=a&pw=wrong-secret"}, "must look like"),
        ({"NEO4J_URI": "neo4j://127.0.0.1:1/#wrong-secret"}, "must look like bolt://"),
        ({"NEO4J_URI": "bolt://neo4j:wrong-secret@127.0.0.1:1"}, "must look like bolt://"),
    ],
)
def test_a_wrong_login_or_address_is_explained(own_server_environment, change, message):
    complaint = kbc("candidates", succeeds=False, **change).stderr
    assert message in complaint
    assert "wrong-secret" not in complaint


def test_an_old_server_is_refused(graph, monkeypatch):
    monkeypatch.setattr("kbcomplete.graph.connection.OLDEST_SERVER", (5, 27))
    graph.close()
    with pytest.raises(kbcomplete.ServerError, match=r"runs Neo4j 5\.26"):
        graph.read("RETURN 1")


def test_a_home_with_a_graph_beats_the_environment_and_is_named(queue, shared_server, tmp_path):
    elsewhere = {"NEO4J_URI": "bolt://127.0.0.1:1"}
    done = kbc("accept", BANJO.key, "--home", shared_server.home, **elsewhere)
    assert f"Writing to the managed Neo4j in {shared_server.home}." in done.stderr
    assert decided(queue) == {BANJO: "accepted"}
    assert "127.0.0.1:1" in kbc("undo", "--home", tmp_path, succeeds=False, **elsewhere).stderr
    own = {"NEO4J_URI": queue.endpoint.uri, "NEO4J_PASSWORD": queue.endpoint.password}
    for command in (["undo"], ["withdraw", "last"]):
        assert f"Writing to {queue.endpoint.uri}." in kbc(*command, **own).stderr


@pytest.mark.long
def test_a_moved_home_and_a_deleted_password_lose_nothing(new_home, tmp_path):
    def notes(home):
        with kbcomplete.connect(home) as graph:
            graph.write("CREATE (:Note)")
            return graph.read("MATCH (n:Note) RETURN count(n)")[0][0], graph.server.status().pid

    def is_gone(pid):
        return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE

    first, second, third = map(new_home, ["first", "second", "third"])
    _, pid = notes(first)
    first.rename(second)
    assert "is stopped" in kbc("db", "stop", "--home", first).stdout and is_gone(pid)
    _, pid = notes(second)
    shutil.copytree(second, third)  # as `mv` does between disks
    assert not kbcomplete.ManagedServer(third).status().running
    shutil.rmtree(second)
    assert kbcomplete.ManagedServer(third).stop() and is_gone(pid)
    _, pid = notes(third)
    third.rename(first)
    assert notes(first)[0] == 4 and is_gone(pid)
    assert not (second.exists() or third.exists())

    (first / "password").unlink()
    assert "a new one is set" in kbc("db", "backup", tmp_path / "a.zip", "--home", first).stderr
    assert zipfile.is_zipfile(tmp_path / "a.zip") and notes(first)[0] == 5
