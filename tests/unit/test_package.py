import gc
import re
import subprocess
import sys
import weakref
import zipfile

import click
import pytest
from helpers import ROOT, kbc

import kbcomplete
from kbcomplete.cli.main import main


def commands(group=main, path="kbc"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


@pytest.mark.parametrize(
    "arguments", [["--help"], ["mine", "--help"], ["db", "status"], ["models"]]
)
def test_light_commands_import_no_torch(arguments):
    imports = kbc(*arguments, PYTHONPROFILEIMPORTTIME=1).stderr
    assert "kbcomplete" in imports
    assert "torch" not in imports


@pytest.mark.parametrize("group", [[], ["db"], ["qa"], ["reproduce"]])
def test_no_summary_of_a_command_is_cut_short(group):
    summaries = kbc(*group, "--help").stdout.partition("Commands:")[2]
    assert summaries.endswith(".\n") and "..." not in summaries


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["candidates"], "Run `kbc load-conceptnet` first"),
        (["browse"], "Run `kbc load-conceptnet` first"),
        (["candidates", "--relation", "Eats"], "no relation 'Eats'"),
        (["load-conceptnet", "absent.csv"], "Cannot read absent.csv: No such file"),
        (["mine", "--corpus", "absent.jsonl"], "Cannot read absent.jsonl: No such file"),
        (["check-device"], "There is no model"),
    ],
)
def test_a_mistake_gives_one_message_and_starts_nothing(tmp_path, arguments, message):
    done = kbc(*arguments, "--home", tmp_path / "home", succeeds=False)
    assert message in done.stderr
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert not (tmp_path / "home").exists()


def test_the_docs_cover_every_command_option_and_public_name():
    reference, api = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "api.md"))
    options = set()
    for name, command in commands():
        assert f"`{name}" in reference
        assert name in command.help, "every help text has an example"
        options |= {flag for one in command.params for flag in one.opts + one.secondary_opts}
    assert set(re.findall(r"--[a-z-]{2,}(?<!-)", reference)) == {
        one for one in options if one[0] == "-"
    }
    assert [name for name in kbcomplete.__all__ if name not in api] == []
    assert all(getattr(kbcomplete, name) for name in kbcomplete.__all__)


def test_the_wheel_has_every_file_that_the_code_reads(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    files = [file for folder in ("kbcomplete", "cypher") for file in (ROOT / folder).rglob("*.*")]
    expected = {
        "kbcomplete/" + file.relative_to(ROOT).as_posix().removeprefix("kbcomplete/")
        for file in files
        if "__pycache__" not in file.parts
    }
    assert expected <= set(zipfile.ZipFile(wheel).namelist())


def test_garbage_is_collected_however_often_a_public_name_is_used():
    class Cycle:
        def __init__(self):
            self.me = self

    alive = weakref.WeakSet()
    for _ in range(20_000):
        alive.add(Cycle())
        assert kbcomplete.Triple
    assert gc.isenabled() and len(alive) < 5000
