"""Time the review's commands through the CLI in a new home, on synthetic candidates.

python benchmarks/review.py CONCEPTNET_FILE CANDIDATES
"""

import functools
import random
import sys
import tempfile
import timeit
from pathlib import Path

from main_job import timed

import kbcomplete
from kbcomplete.graph.concepts import best_connected
from kbcomplete.graph.runs import Edge, record_run, write_edges
from kbcomplete.review.card import card
from kbcomplete.review.queue import Queue
from kbcomplete.server.browser_guide import ready_queries

EVIDENCE = [f"A caption of about the usual length, which is number {n} of three." for n in range(3)]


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


def time_calls(graph, edge):
    """Time the keyboard review and the Browser's ready queries, as the faster of two runs."""
    given = {"key": edge.triple.key, "relation": "UsedFor", "concept": "dog", "run": "synthetic"}
    queue, candidate = Queue(graph, None, {}), kbcomplete.list_candidates(graph, limit=1)[0]
    calls = {
        "review: open the queue": lambda: Queue(graph, None, {}),
        "review: decide, and show the next": lambda: (
            queue.reject(None),
            card(graph, kbcomplete.RELATIONS, candidate, candidate.triple, None),
        ),
        **{
            f"Browser: {name}": functools.partial(graph.read, query, **given)
            for name, query in ready_queries().items()
            if ":param" not in query and name not in ("accept", "reject", "undo")
        },
    }
    for label, call in calls.items():
        print(f"| {label} | {min(timeit.repeat(call, number=1, repeat=2)):.2f} | | |", flush=True)


def main(conceptnet, count):
    with tempfile.TemporaryDirectory() as scratch, kbcomplete.Graph(Path(scratch, "home")) as graph:
        home, sheet, backup = graph.home, Path(scratch, "sheet.csv"), Path(scratch, "backup.zip")
        try:
            kbcomplete.load_conceptnet(graph, conceptnet)
            edges = random_edges(graph, int(count))
            record_run(graph, "synthetic", {"files": [], "model": ""}, "", b"")
            write_edges(graph, edges, "synthetic", are_new=True)
            keys = [edge.triple.key for edge in edges[:2]]
            print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
            time_calls(graph, edges[0])
            timed("accept one", home, "accept", keys[0])
            timed("candidates", home, "candidates")
            timed("progress", home, "progress")
            timed("export all as a sheet", home, "export", sheet, "--status", "pending")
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
