"""Measure the time and memory of `kbc qa`, with `lr` and with the last model trained in KBC_HOME.

python benchmarks/qa.py MCSCRIPT_FOLDER
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kbcomplete

KBC = Path(sys.executable).with_name("kbc")


def timed(label, *arguments):
    """Run a `kbc qa` command, and print a table row with its seconds and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([KBC, "qa", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"| {label} | {time.perf_counter() - start:.1f} | {usage.ru_maxrss / 1e6:.1f} |")


def main(folder):
    train, test = (next(Path(folder).glob(f"{part}-data.xml*")) for part in ("train", "test"))
    one = kbcomplete.read_questions(test)[0]
    asked = ["--story", one.story, "--question", one.question]
    asked += [f"--choice={choice}" for choice in one.choices]
    with tempfile.TemporaryDirectory() as home:
        timed("training lr", "train", train, "--member", "lr", "--home", home)
        for name, options in {"lr": ["--home", home], "default": []}.items():
            timed(f"{name}: one question", "answer", *asked, *options)
            timed(f"{name}: the test set", "answer", test, *options)


if __name__ == "__main__":
    main(*sys.argv[1:])
