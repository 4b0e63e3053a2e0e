"""Time this tree and release 0.1.0, taken from git, on the same commands. Print the table.

    python benchmarks/release.py FOLDER CONCEPTNET_EXTRACT CORPUS [release|now]

The trainings are timed in processor seconds, so set OMP_NUM_THREADS=1. The other rows are wall
time. Each side has a home of its own in FOLDER. The caches are shared, and should be warm. Results
are kept in FOLDER, so the script resumes. Naming a side runs only that.
"""

import io
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import kbcomplete

RELEASE, ROOT = "190f180", Path(__file__).parents[1]
SIDES = ("release", "now")
#: Vectors and verdicts are cached, so each run needs phrases of its own.
QUESTIONS = [("ladle", "UsedFor", f"serving {time.time_ns() % 10**6 + n} bowls") for n in range(3)]


class Side:
    """Runs one tree's `kbc` in its own home."""

    def __init__(self, name, folder):
        self.home, self.tree = folder / f"{name}-home", ROOT
        if name == "release":
            self.tree = folder / "release"
            source = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
            with tarfile.open(fileobj=io.BytesIO(source)) as archive:
                archive.extractall(self.tree, filter="data")

    def seconds(self, *arguments):
        command = [sys.executable, "-c", "from kbcomplete.cli.main import main; main()"]
        start = time.perf_counter()
        subprocess.run(
            [*command, *map(str, arguments), "--home", self.home],
            cwd=self.tree,
            env=os.environ | {"PYTHONPATH": str(self.tree)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return time.perf_counter() - start

    def first_ranking(self, corpus):
        shutil.rmtree(self.home / "models", ignore_errors=True)
        before = sum(os.times()[2:4])
        self.seconds("mine", "--corpus", corpus, "--dry-run", "--unfiltered", "--top", 1000)
        return sum(os.times()[2:4]) - before

    def prediction(self):
        return statistics.median(self.seconds("predict", *asked) for asked in QUESTIONS)

    def start(self):
        """Return the median time from a stopped server to the answer of its first command."""
        times = []
        for _ in range(3):
            self.seconds("db", "stop")
            times.append(self.seconds("candidates"))
        return statistics.median(times)


def main(folder, extract, corpus, *sides):
    folder, extract, corpus = (Path(one).resolve() for one in (folder, extract, corpus))
    folder.mkdir(exist_ok=True)
    sentences = (text for one in kbcomplete.Corpus(corpus) for text in one.sentences)
    (five := folder / "five.txt").write_text("\n".join(itertools.islice(sentences, 5)))
    steps = {
        "training and ranking the corpus": lambda side: side.first_ranking(corpus),
        "training and ranking five captions": lambda side: side.first_ranking(five),
        "predict, a triple not asked before": Side.prediction,
        "the server's start and first query": Side.start,
    }
    for name in sides or SIDES:
        side = Side(name, folder)
        try:
            if not side.home.exists():
                side.seconds("load-conceptnet", extract)
            side.seconds("candidates")
            for step, run in steps.items():
                if not (file := folder / f"{step}, {name}.json").exists():
                    file.write_text(json.dumps(run(side)))
        finally:
            side.seconds("db", "stop")
    print("| work | release, s | now, s | ratio |\n|---|---|---|---|")
    for step in steps:
        files = [folder / f"{step}, {name}.json" for name in SIDES]
        if all(map(Path.exists, files)):
            before, now = (json.loads(file.read_text()) for file in files)
            print(f"| {step} | {before:,.1f} | {now:,.1f} | {before / now:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
