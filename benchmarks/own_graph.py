"""Time the commands for a graph of one's own, on a tiny table and on a large one.

    python benchmarks/own_graph.py [FACTS...]

Each table is synthetic, with 40 relations and tails that follow Zipf's law. Above TRAINED_UP_TO
facts, the commands that train are left out, as link_prediction.py and scale.py time the training.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from main_job import timed
from synthetic import invented_words

import kbcomplete

TRAINED_UP_TO = 10_000


def write_table(file, facts, seed):
    random = np.random.default_rng(seed)
    words = invented_words(facts // 3, np.random.default_rng(0))
    chances = 1 / (np.arange(len(words)) + 12)
    heads, tails = (
        random.choice(words, facts),
        random.choice(words, facts, p=chances / sum(chances)),
    )
    rows = zip(heads, random.integers(40, size=facts), tails, strict=True)
    file.write_text("".join(f"{head},link{number},{tail}\n" for head, number, tail in rows))
    return words[0]


def time_commands(folder, facts):
    home, table, offered = folder / "home", folder / "facts.csv", folder / "offered.csv"
    hub = write_table(table, facts, 0)
    write_table(offered, min(facts, TRAINED_UP_TO), 1)
    steps = [
        ("load", table),
        ("relations",),
        ("show", hub),
        ("add", hub, "link1", "new thing"),
        ("remove", hub, "link1", "new thing"),
        *[("complete",), ("propose", offered)] * (facts <= TRAINED_UP_TO),
        ("models",),
        ("export", folder / "all.csv", "--all"),
        ("unload", table.name),
    ]
    try:
        for arguments in steps:
            timed(f"{arguments[0]}, {facts:,} facts", home, *arguments)
    finally:
        kbcomplete.ManagedServer(home).stop()


def main(*sizes):
    os.environ["KBC_JUDGE"] = "none"  # judge.py times the judge.
    print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
    for facts in map(int, sizes or (300, 500_000)):
        with tempfile.TemporaryDirectory() as folder:
            time_commands(Path(folder), facts)


if __name__ == "__main__":
    main(*sys.argv[1:])
