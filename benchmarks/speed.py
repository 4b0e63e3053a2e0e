"""Time kbc and each baseline, with peak memory, and write speed.md and speed.png into FOLDER.

    pip install '.[benchmarks]'
    python benchmarks/speed.py FOLDER CONCEPTNET_EXTRACT CORPUS [NAME...]

Each side of a comparison, kbc or the baseline, runs in a process of its own. Its result is cached
in FOLDER, so the script resumes.
"""

import json
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil
from main_job import resident_gb
from sides import COMPARISONS

import kbcomplete

SIDES = ("kbc", "baseline")


class Inputs(NamedTuple):
    """The benchmark's input files, and the folder that holds its home and its cached results."""

    folder: Path
    extract: Path
    corpus: Path

    @property
    def home(self):
        return self.folder / "home"

    @property
    def full(self):
        return self.folder / "synthetic-conceptnet.csv.gz"

    @property
    def english(self):
        """The full-size file's English rows alone, which are written on first use."""
        if not (file := self.folder / "synthetic-english.csv.gz").exists():
            import synthetic

            synthetic.write_conceptnet(self.extract, file, foreign_rows=0)
        return file

    def file(self, name, side):
        return self.folder / f"{name}, {side}.json"

    def result(self, name, side):
        return json.loads(self.file(name, side).read_text())


def measure(side, inputs, with_home):
    """Run one side in a new process, and return its seconds and its peak memory in GB.

    The memory covers that process, all that it starts and, if `with_home`, the home's server.
    """
    peak, server = 0.0, kbcomplete.ManagedServer(inputs.home)
    server.start() if with_home else server.stop()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        running, started = pool.submit(side, inputs), set()
        if with_home:
            started.add(psutil.Process(server.status().pid))
        while not running.done():
            started.update(psutil.Process().children(recursive=True))
            peak = max(peak, resident_gb(started))
            time.sleep(0.25)
    result = running.result()
    return {"peak": peak} | (result if isinstance(result, dict) else {"seconds": result})


def report(inputs):
    """Print the table of the finished comparisons, and write it and its plot to the folder."""
    from matplotlib.figure import Figure

    names = [name for name in COMPARISONS if inputs.file(name, SIDES[-1]).exists()]
    lines = [
        "| work | kbc, s | baseline, s | ratio | target | kbc, GB | baseline, GB |",
        "|---" * 7 + "|",
    ]
    ratios, targets = [], [COMPARISONS[name][2] for name in names]
    for name, target in zip(names, targets, strict=True):
        ours, theirs = (inputs.result(name, side) for side in SIDES)
        ratios.append(ratio := theirs["seconds"] / ours["seconds"])
        times = [
            f"{one['seconds']:,.{0 if one['seconds'] >= 20 else 2}f}" for one in (ours, theirs)
        ]
        cells = [
            name,
            *times,
            f"{ratio:.1f}",
            f"{target:.2g}",
            f"{ours['peak']:.1f}",
            f"{theirs['peak']:.1f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    (inputs.folder / "speed.md").write_text("\n".join(lines) + "\n")
    print("\n".join(lines))

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color="#5B8BC4")
    axes.scatter(targets, names, marker="|", s=250, color="#E8710A", label="target", zorder=3)
    axes.set(xscale="log", xlabel="the baseline's time over kbc's")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(inputs.folder / "speed.png", dpi=100)


def main(folder, extract, corpus, *names):
    inputs = Inputs(*(Path(one).resolve() for one in (folder, extract, corpus)))
    inputs.folder.mkdir(exist_ok=True)
    if not inputs.full.exists() and (not names or "load at full size" in names):
        import synthetic

        synthetic.write_conceptnet(inputs.extract, inputs.full)
    try:
        if not inputs.home.exists():
            kbcomplete.load_conceptnet(kbcomplete.Graph(inputs.home), inputs.extract)
        for name in names or COMPARISONS:
            for label, side in zip(SIDES, COMPARISONS[name], strict=False):
                if not inputs.file(name, label).exists():
                    with_home = not name.startswith(("load", "writing"))
                    inputs.file(name, label).write_text(
                        json.dumps(measure(side, inputs, with_home))
                    )
    finally:
        kbcomplete.ManagedServer(inputs.home).stop()
    report(inputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
