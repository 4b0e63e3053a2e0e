"""What release 0.1.0 stored opens whole. The release's own code, taken from git, writes it."""

import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import asdict

import pytest
from helpers import BANJO, CELLO, ROOT, decided

import kbcomplete

RELEASE = "190f180"
#: It fills a home, backs it up, and prints what the release sees there.
FILL_A_HOME = """
import json, sys
from dataclasses import asdict
import kbcomplete as kbc
from kbcomplete.demo import CAPTIONS
from kbcomplete.mining import training
from kbcomplete.model.fitting import Schedule
from kbcomplete.qa.attention import AttentionNetwork

training._MOST_EPOCHS, AttentionNetwork.schedule = 4, Schedule(epochs=1, rate=2e-3)
home, backup, banjo, cello = sys.argv[1:]
asked = [kbc.Question(f"I made tea {n}.", "What?", ["tea", "soup"], 0) for n in range(4)]
with kbc.Graph(home) as graph:
    kbc.load_conceptnet(graph, kbc.write_sample(home).assertions)
    kbc.mine(graph, CAPTIONS, min_confidence=0.1)
    kbc.accept(graph, banjo, note="kept", reviewer="first")
    kbc.correct(graph, cello, relation="PartOf", reviewer="first")
    kbc.qa_train(graph, asked, members=["lr", "attention"])
    seen = {
        "candidates": list(map(asdict, kbc.list_candidates(graph, status="all"))),
        "history": list(map(asdict, kbc.history(graph))),
        "runs": list(map(asdict, kbc.list_runs(graph))),
        "answer": kbc.qa_answer(graph, asked[0])[0].probabilities,
        "score": kbc.predict(graph, "trombone", "IsA", "instrument")[0].confidence,
    }
graph.server.stop()
kbc.backup(backup, home)
print(json.dumps(seen))
"""


def test_a_home_and_a_backup_of_the_release_open_with_their_models(new_home, tmp_path):
    source = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if source.returncode:
        pytest.skip(f"this copy has no commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as archive:
        archive.extractall(release := tmp_path / "release", filter="data")
    home, restored, backup = new_home(), new_home("restored"), tmp_path / "backup.zip"
    command = [sys.executable, "-c", FILL_A_HOME, home, backup, BANJO.key, CELLO.key]
    environment = os.environ | {"PYTHONPATH": str(release)}
    seen = json.loads(subprocess.check_output(command, cwd=release, env=environment))

    kbcomplete.restore(backup, restored)
    question = kbcomplete.Question("I made tea 0.", "What?", ["tea", "soup"])
    for folder in (home, restored):
        with kbcomplete.Graph(folder) as graph:
            stored = {
                "candidates": kbcomplete.list_candidates(graph, status="all"),
                "history": kbcomplete.history(graph),
                "runs": kbcomplete.list_runs(graph),
            }
            for name, records in stored.items():
                # A candidate has since gained fields.
                rows = [{field: asdict(one)[field] for field in seen[name][0]} for one in records]
                assert rows == seen[name]
            (answer,) = kbcomplete.qa_answer(graph, question)
            assert answer.probabilities == pytest.approx(seen["answer"], abs=0.01)
            (trombone,) = kbcomplete.predict(graph, "trombone", "IsA", "instrument")
            assert trombone.confidence == pytest.approx(seen["score"], abs=0.02)
            captions = release / "kbcomplete" / "demo" / "captions.txt"
            again = kbcomplete.mine(graph, captions, top=5000, min_confidence=0.1)
            assert not again.trained and again.run == seen["runs"][0]["id"]
            kbcomplete.undo(graph, CELLO.key)
            assert decided(graph) == {BANJO: "accepted"}
        graph.server.stop()
    assert kbcomplete.check_device(home=restored, device="cpu", seconds=0)[0].passed
