"""Signals, dead servers and full disks. Each ends in a clean resume or a clear message."""

import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from helpers import (
    write,
)

import kbcomplete
from kbcomplete.server import config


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


@pytest.mark.parametrize(
    ("gigabytes", "heap", "cache"), [(2, 512, 256), (8, 1024, 512), (64, 2048, 1024)]
)
def test_the_servers_memory_follows_the_machine(monkeypatch, gigabytes, heap, cache):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gigabytes << 30))
    assert config.heap_mb() == heap
    assert config.settings_for(config.Ports(1, 2))["server.memory.pagecache.size"] == f"{cache}m"
