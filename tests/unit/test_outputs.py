"""An output replaces only what the same command last wrote there."""

import stat
import subprocess
import sys
import zipfile

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete import InputError
from kbcomplete.demo import CAPTIONS
from kbcomplete.util.files import scratch_folder
from kbcomplete.util.outputs import BACKUP_MANIFEST, Output


def put(file, content, writer="export csv", **options):
    with Output(file, writer, **options).writing() as draft:
        draft.write_bytes(content)


_steps = st.tuples(
    st.sampled_from(["user", "export csv", "export jsonl"]),
    st.sampled_from([b"", b"a", b"b"]),
    st.booleans(),
)


@given(st.lists(_steps, max_size=6))
def test_only_its_own_last_output_is_replaced_without_force(tmp_path_factory, steps):
    file, last_written = tmp_path_factory.mktemp("output") / "a", None
    for writer, content, force in steps:
        before = file.read_bytes() if file.exists() else None
        if writer == "user":
            write(file, content)
        elif force or before is None or last_written == (writer, before):
            put(file, content, writer, force=force)
            last_written = (writer, content)
        else:
            with pytest.raises(InputError, match="--force"):
                put(file, content, writer)
            content = before
        assert [(one.name, one.read_bytes()) for one in file.parent.iterdir()] == [("a", content)]


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    output = Output(tmp_path / "a", "mine")
    with pytest.raises(InputError, match="--force"), output.writing():
        write(tmp_path / "a", "saved meanwhile")
    assert (tmp_path / "a").read_text() == "saved meanwhile"


@pytest.mark.parametrize("length", [None, 50])
def test_not_even_force_replaces_a_backup(tmp_path, length):
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr(BACKUP_MANIFEST, "{}")
    file = write(tmp_path / "renamed.csv", (tmp_path / "a").read_bytes()[:length])
    with pytest.raises(InputError, match="is a backup"):
        put(file, b"", force=True)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, mode):
    write(tmp_path / "a", "old").chmod(mode)
    (tmp_path / "link").symlink_to(tmp_path / "a")
    put(tmp_path / "link", b"new", force=True)
    assert (tmp_path / "a").read_bytes() == b"new"
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == mode


@pytest.mark.parametrize(
    ("name", "call"),
    [
        *((name, kbcomplete.export) for name in ("marked.tsv", "a.jsonl", "assertions.csv")),
        ("a.zip", lambda graph, file: kbcomplete.browse(graph, queries=file)),
        ("a.csv", lambda graph, file: kbcomplete.mine(graph, CAPTIONS, output=file)),
        ("a.html", lambda graph, file: kbcomplete.evaluate(graph, CAPTIONS, report=file)),
        (
            "instances.jsonl",
            lambda graph, file: kbcomplete.reproduce_mining(graph, CAPTIONS, output=file.parent),
        ),
        ("sample-assertions.csv", lambda _, file: kbcomplete.write_sample(file.parent)),
    ],
)
def test_every_command_refuses_before_it_starts_a_server(tmp_path, name, call):
    file = write(tmp_path / name, "someone's work")
    with pytest.raises(InputError, match="--force"):
        call(kbcomplete.Graph(tmp_path / "home"), file)
    assert file.read_text() == "someone's work"


def test_scratch_files_go_with_their_process_whatever_its_id(tmp_path):
    script = (
        "import os, pathlib, sys; from kbcomplete.util.files import scratch_folder\n"
        "os.getpid = lambda: 999_999_999  # as a process in another container appears\n"
        "with scratch_folder(pathlib.Path(sys.argv[1]), 'job') as folder:\n"
        "    print(folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], **pipes) as owner:
        theirs = tmp_path / owner.stdout.readline().strip()
        with scratch_folder(tmp_path, "job") as ours, scratch_folder(tmp_path, "job"):
            assert theirs.is_dir() and ours.is_dir()
        owner.kill()
    with scratch_folder(tmp_path, "job"):
        assert not theirs.exists()
    assert not list(tmp_path.iterdir())
