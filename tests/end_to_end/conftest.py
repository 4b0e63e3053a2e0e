"""These tests train models, or use the one that `kbc demo` has trained."""

import json
import os
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from filelock import FileLock
from helpers import kbc, wipe

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.importing.loading import load_assertions


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The home and the output of `kbc demo`, which runs once for all workers.

    NEO4J_URI names a server that it must not use.
    """
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own
    home, output = shared / "user", shared / "demo.json"
    with FileLock(shared / "demo.lock"):
        if not output.exists():
            try:
                done = kbc(
                    "demo", "--home", home, "--format", "jsonl", NEO4J_URI="bolt://127.0.0.1:1"
                )
            finally:
                kbcomplete.ManagedServer(home / "demo").stop()
            output.write_text(json.dumps({"stdout": done.stdout, "stderr": done.stderr}))
    return home, SimpleNamespace(**json.loads(output.read_text()))


@pytest.fixture
def demo(demo_run):
    """The demo's home, which holds its model. Its server is stopped."""
    return SimpleNamespace(home=demo_run[0] / "demo")


@pytest.fixture
def trained(sample, demo):
    """A graph of one's own with the demo's facts and model."""
    shutil.copytree(demo.home / "models", sample.home / "models")
    return sample


@pytest.fixture
def mined(trained):
    """The same, with the candidates from the demo's captions."""
    kbcomplete.mine(trained, CAPTIONS)
    return trained


@pytest.fixture
def short_training(monkeypatch):
    monkeypatch.setattr("kbcomplete.training.graph_model.trainer._MOST_EPOCHS", 3)


@pytest.fixture
def evaluating_in_place(graph, tmp_path_factory, monkeypatch):
    """Lets `evaluate` put its copy in place of the test's graph, which saves starting a server."""

    @contextmanager
    def same_server(facts, relations):
        wipe(graph)
        with kbcomplete.Graph(tmp_path_factory.mktemp("copy"), graph.endpoint) as copy:
            load_assertions(copy, Assertions.of(facts, relations), "evaluation")
            yield copy

    monkeypatch.setattr("kbcomplete.evaluation.hidden_facts.temporary_graph", same_server)
