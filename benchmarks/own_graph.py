"""Time the commands and API calls for a graph of one's own, on a tiny table and on a large one.

    python benchmarks/own_graph.py [FACTS...]

Each table is synthetic, with 40 relations and tails that follow Zipf's law. Above TRAINED_UP_TO
facts, the commands that train are left out, as link_prediction.py and scale.py time the training.
The calls run in this process and another home, so only the first to need a module imports it.
"""

import functools
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from main_job import timed
from sides import new_graph, seconds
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


def time_steps(folder, facts):
    table, offered, whole = folder / "facts.csv", folder / "offered.csv", folder / "all.csv"
    hub = write_table(table, facts, 0)
    fact = (hub, "link1", "new thing")
    write_table(offered, min(facts, TRAINED_UP_TO), 1)
    trained = [("complete", kbcomplete.complete), ("propose", kbcomplete.propose, offered)]
    steps = [
        ("load", kbcomplete.load, table),
        ("relations", kbcomplete.list_relations),
        ("show", kbcomplete.show, hub),
        ("add", kbcomplete.add, *fact),
        ("remove", kbcomplete.remove, *fact),
        *trained * (facts <= TRAINED_UP_TO),
        ("models", kbcomplete.list_models),
        ("export --all", functools.partial(kbcomplete.export, all=True), whole),
        ("unload", kbcomplete.unload, table.name),
    ]
    with new_graph(folder) as graph:
        for name, _, *arguments in steps:
            timed(f"kbc {name}, {facts:,} facts", graph.home, *name.split(), *arguments)
    with new_graph(folder) as graph:
        for name, call, *arguments in steps:
            taken = seconds(call, graph, *arguments)
            print(f"| the call for {name}, {facts:,} facts | {taken:.2f} | | |", flush=True)


def main(*sizes):
    os.environ["KBC_JUDGE"] = "none"  # judge.py times the judge.
    print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
    for facts in map(int, sizes or (300, 500_000)):
        with tempfile.TemporaryDirectory() as folder:
            time_steps(Path(folder), facts)


if __name__ == "__main__":
    main(*sys.argv[1:])
