"""No Docker engine is needed: Compose resolves the file, and a server here runs its settings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import BANJO, QUEUE, add_candidates, decided, kbc

import kbcomplete
from kbcomplete.server import config
from kbcomplete.server.browser_guide import setup_commands

ROOT = Path(__file__).parents[2]


def compose_config(**environment):
    if not shutil.which("docker-compose") and not os.environ.get("CI"):
        pytest.skip("docker-compose is not on PATH")
    profiles = ["--profile", "cpu", "--profile", "gpu"]
    return subprocess.run(
        ["docker-compose", "-f", ROOT / "docker" / "compose.yaml", *profiles, "config"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


@pytest.fixture
def services():
    resolved = compose_config(NEO4J_PASSWORD="chosen4tests")
    assert resolved.returncode == 0, resolved.stderr
    return yaml.safe_load(resolved.stdout)["services"]


def test_there_is_no_default_password():
    for environment in ({}, {"NEO4J_PASSWORD": ""}):
        refused = compose_config(**environment)
        assert refused.returncode and "Set NEO4J_PASSWORD" in refused.stderr


def test_ports_are_on_loopback_and_the_graph_is_on_a_volume(services):
    published = [port for service in services.values() for port in service.get("ports", ())]
    assert len(published) == 2 and all("127.0.0.1" in str(port) for port in published)
    assert "graph" in str(services["neo4j"]["volumes"]) and "/data" in str(
        services["neo4j"]["volumes"]
    )
    (device,) = services["kbc-gpu"]["deploy"]["resources"]["reservations"]["devices"]
    assert (services["kbc-gpu"]["profiles"], device["capabilities"]) == (["gpu"], ["gpu"])


@pytest.mark.long
def test_a_server_with_the_same_settings_is_healthy_and_serves_kbc(
    services, new_home, sample_file, monkeypatch
):
    environment = services["neo4j"]["environment"]
    password = environment.pop("NEO4J_AUTH").removeprefix("neo4j/")
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in environment.items()
    }
    managed = config.settings_for(config.Ports(7687, 7474))
    for name in settings.keys() & managed.keys() - {"server.memory.pagecache.size"}:
        assert settings[name] == (
            "; ".join(setup_commands()) if name.endswith("cmd") else managed[name]
        )

    def on_free_ports(ports):
        addresses = {
            f"server.{name}.listen_address": f"127.0.0.1:{port}"
            for name, port in ports._asdict().items()
        }
        return settings | addresses

    monkeypatch.setattr(config, "settings_for", on_free_ports)
    server = kbcomplete.ManagedServer(new_home())
    server.home.mkdir()
    server.password_file.write_text(password)
    uri = server.start().uri
    http = str(config.configured_ports(server.neo4j_home).http)
    health = [part.replace("7474", http) for part in services["neo4j"]["healthcheck"]["test"][1:]]
    assert subprocess.run(health).returncode == 0

    client = services["kbc"]["environment"] | {"NEO4J_URI": uri, "KBC_HOME": new_home("client")}
    kbc("load-conceptnet", sample_file, **client)
    with kbcomplete.connect(server.home) as graph:
        add_candidates(graph, QUEUE)
        kbc("accept", BANJO.key, **client)
        assert decided(graph) == {BANJO: "accepted"}
    server.stop()
    assert subprocess.run(health).returncode != 0


def test_the_files_that_the_image_copies_build_the_package(tmp_path):
    let_in = (ROOT / "docker" / "Dockerfile.dockerignore").read_text().split()
    for line in (ROOT / "docker" / "Dockerfile").read_text().splitlines():
        if line.startswith("COPY"):
            for name in line.split()[1:-1]:
                assert f"!{name}" in let_in
                (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(
                    ROOT / name, tmp_path / name
                )
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=tmp_path, check=True
    )
    assert list(tmp_path.glob("dist/*.whl"))
