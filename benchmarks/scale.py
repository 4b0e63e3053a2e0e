"""Measure time and memory on a synthetic graph of ConceptNet's size, or on large corpora.

    python benchmarks/scale.py FOLDER CONCEPTNET_EXTRACT CORPUS graph|corpus

The server gets the heap that it would on a machine with 8 GB. Only the corpus on the large graph,
which is the main job, is judged.
"""

import os
import sys
import tempfile
from pathlib import Path

import synthetic
from main_job import first_captions, timed

import kbcomplete
from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE


def large_graph(folder, extract, corpus, home):
    """Time loading a synthetic graph of ConceptNet's full size, and mining on it."""
    if not (full := folder / "synthetic-conceptnet.csv.gz").exists():
        synthetic.write_conceptnet(extract, full)
    timed("load", home, "load-conceptnet", full)
    five = first_captions(corpus, 5, home / "five.jsonl")
    timed("first mine of 5 captions, with training", home, "mine", "--corpus", five)
    judged = ("--corpus", corpus, "--judge", DEFAULT_JUDGE)
    timed("first mine of the corpus, with training and the judge", home, "mine", *judged)


def large_corpus(folder, extract, corpus, home):
    """Time mining 100,000 and then 1,000,000 synthetic captions on the extract."""
    kbcomplete.load_conceptnet(kbcomplete.Graph(home), extract)
    for count in (100_000, 1_000_000):
        if not (file := folder / f"captions-{count}.jsonl.gz").exists():
            synthetic.write_captions(corpus, extract, count, file)
        timed(f"first mine of {count:,} captions, with training", home, "mine", "--corpus", file)


def main(folder, extract, corpus, kind):
    os.environ["KBC_HEAP_MB"] = "1024"
    os.environ.setdefault("KBC_JUDGE", "none")
    Path(folder).mkdir(exist_ok=True)
    print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=folder) as home:
        try:
            {"graph": large_graph, "corpus": large_corpus}[kind](
                Path(folder), extract, corpus, Path(home)
            )
        finally:
            kbcomplete.ManagedServer(home).stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
