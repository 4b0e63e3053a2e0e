"""Time the review's commands through the CLI in a new home, on synthetic candidates.

python benchmarks/review.py CONCEPTNET_FILE CANDIDATES
"""

import functools
import random
import shutil
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from main_job import timed
from playwright.sync_api import sync_playwright

import kbcomplete
from kbcomplete.graph.concepts import best_connected
from kbcomplete.graph.runs import Edge, record_run, write_edges
from kbcomplete.review.queue import Mark, Queue
from kbcomplete.review.web.api import Sittings
from kbcomplete.review.web.server import running_page
from kbcomplete.server.browser_guide import ready_queries

EVIDENCE = [f"A caption of about the usual length, which is number {n} of three." for n in range(3)]
#: This presses a key, and returns the milliseconds until the next card is drawn and until the
#: decision is saved.
DECIDE = """async () => {
    const shown = () => document.querySelector("article")?.dataset.key;
    const [before, start] = [shown(), performance.now()];
    const until = async (isDone) => {
        do await new Promise(requestAnimationFrame); while (!isDone());
        return performance.now() - start;
    };
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "r", bubbles: true }));
    const next = await until(() => shown() && shown() !== before);
    const saved = await until(() => document.querySelector("#status.saved"));
    await until(() => performance.now() - start > 333);
    return [next, saved];
}"""


def random_edges(graph, count):
    """Return `count` candidate edges with random triples among the best connected concepts."""
    names = kbcomplete.concept_names(graph, best_connected(graph, 5000))
    relations = [relation.name for relation in kbcomplete.RELATIONS[:12]]
    draw, edges = random.Random(0), {}
    while len(edges) < count:
        (head, tail), score = draw.sample(names, 2), draw.random()
        triple = kbcomplete.Triple(head, draw.choice(relations), tail)
        edges[triple.key] = Edge(triple, score, score, 3, 3, [], EVIDENCE, [])
    return list(edges.values())


def time_calls(graph):
    """Time the keyboard review and the Browser's ready queries, as the faster of two runs."""
    queue = Queue(graph, None, {})
    calls = {
        "review: open the queue": lambda: Queue(graph, None, {}),
        "review: decide, and show the next": lambda: (
            queue.decide([Mark(queue.upcoming()[0].key, "rejected")]),
            queue.upcoming(),
        ),
        **{
            f"Browser: {name}": functools.partial(graph.read, query)
            for name, query in ready_queries().items()
        },
    }
    for label, call in calls.items():
        report(label, min(timeit.repeat(call, number=1, repeat=2)))


def time_page(graph):
    """Time 100 decisions on the page in Chromium, made at three a second."""
    with running_page(Sittings(graph, None, {})) as page, sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.address)
        tab.wait_for_selector("article")
        report("page: open", time.perf_counter() - start)
        times = np.array([tab.evaluate(DECIDE) for _ in range(100)]) / 1000
    for label, seconds in zip(("next card", "saved"), times.T, strict=True):
        report(f"page: {label}, median", np.median(seconds))
        report(f"page: {label}, slowest", seconds.max())


def report(label, seconds):
    print(f"| {label} | {seconds:.3f} | | |", flush=True)


def main(conceptnet, count):
    with tempfile.TemporaryDirectory() as scratch, kbcomplete.Graph(Path(scratch, "home")) as graph:
        home, sheet, backup = graph.home, Path(scratch, "sheet.csv"), Path(scratch, "backup.zip")
        try:
            kbcomplete.load_conceptnet(graph, conceptnet)
            edges = random_edges(graph, int(count))
            record_run(graph, "synthetic", {"files": [], "model": ""}, "", b"")
            write_edges(graph, edges, "synthetic", are_new=True)
            keys, pending = [edge.triple.key for edge in edges[:2]], ("--status", "pending")
            print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
            time_page(graph)
            time_calls(graph)
            timed("accept one", home, "accept", keys[0])
            timed("candidates", home, "candidates")
            timed("progress", home, "progress")
            timed("export all as a sheet", home, "export", sheet, *pending)
            timed("export all as a workbook", home, "export", sheet.with_suffix(".xlsx"), *pending)
            timed("audit: draw a sample", home, "audit")
            timed("accept all", home, "accept", "--run", "last")
            timed("export all as assertions", home, "export", Path(scratch, "facts.tsv"))
            timed("undo all", home, "undo")
            sheet.write_bytes(sheet.read_bytes().replace(b"\n,", b"\nreject,"))
            timed("import the sheet, all marked", home, "import-decisions", sheet)
            timed("accept one, with all decided", home, "accept", keys[1], "--overrule")
            timed("db backup", home, "db", "backup", backup)
            timed("db restore", home, "db", "restore", backup)
        finally:
            graph.server.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
