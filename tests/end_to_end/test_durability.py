"""No decision is lost."""

import shutil
import stat
import subprocess
import time
import zipfile

import psutil
import pytest
from helpers import (
    BANJO,
    CELLO,
    KAZOO,
    KBC,
    QUEUE,
    add_candidates,
    contents,
    decided,
    kbc,
    write,
)

import kbcomplete
from kbcomplete import InputError, Triple, accept, reject, undo
from kbcomplete.demo import CAPTIONS


def test_decisions_survive_a_reload_and_mining_again(mined, sample_file):
    accept(mined, BANJO.key, note="kept")
    reject(mined, CELLO.key)
    history = kbcomplete.history(mined)
    kbcomplete.load_conceptnet(mined, sample_file)
    kbcomplete.mine(mined, CAPTIONS)
    assert decided(mined) == {BANJO: "accepted", CELLO: "rejected"}
    assert kbcomplete.history(mined) == history


@pytest.mark.long
def test_a_server_killed_mid_write_and_a_backup_of_what_it_left(
    new_home, demo, sample_file, tmp_path
):
    home, elsewhere, file = new_home("hôme one"), new_home("other"), tmp_path / "graph.zip"
    many = [Triple("pear", "MadeOf", f"part {number}") for number in range(5000)]
    with kbcomplete.connect(home) as graph:
        kbcomplete.load_conceptnet(graph, sample_file)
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
