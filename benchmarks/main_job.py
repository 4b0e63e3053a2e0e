"""Time loading, mining and predicting through the CLI in a new home, with peak memory.

    python benchmarks/main_job.py CONCEPTNET_FILE CORPUS OTHER_CORPUS

The corpora are JSON Lines with a `sentences` list. The later mines take their captions from
OTHER_CORPUS, which the model has not seen. Set KBC_CACHE to an empty folder to include the
download of Neo4j and the embedding of every phrase.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import kbcomplete

KBC = Path(sys.executable).with_name("kbc")


def resident_gb(processes):
    """Return the total resident memory of `processes` in GB, skipping any that have ended."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e9


def timed(label, home, *arguments):
    """Run a `kbc` command, and print a table row with its seconds and peak memory."""
    server = kbcomplete.ManagedServer(home)
    start, own_peak, peak = time.perf_counter(), 0.0, 0.0
    command = psutil.Popen([KBC, *arguments, "--home", home], stdout=subprocess.DEVNULL)
    while command.poll() is None:
        with suppress(psutil.Error):
            pid = server.status().pid
            everything = {command, *command.children(), *([psutil.Process(pid)] if pid else [])}
            own_peak = max(own_peak, resident_gb([command]))
            peak = max(peak, resident_gb(everything))
        time.sleep(min(0.25, (time.perf_counter() - start) / 50))
    if command.returncode:
        sys.exit(f"{label} failed")
    seconds = time.perf_counter() - start
    print(f"| {label} | {seconds:.1f} | {own_peak:.1f} | {peak:.1f} |", flush=True)


def first_captions(corpus, count, file):
    """Write the first `count` sentences of `corpus` to `file` as JSON Lines, and return `file`."""
    with file.open("w") as lines:
        for document in kbcomplete.Corpus(corpus):
            lines.write(json.dumps({"sentences": document.sentences[:count]}) + "\n")
            count -= len(document.sentences)
            if count <= 0:
                break
    return file


def main(conceptnet, corpus, other_corpus):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        five = first_captions(other_corpus, 5, Path(scratch, "five.jsonl"))
        thousand = first_captions(other_corpus, 1000, Path(scratch, "thousand.jsonl"))
        print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
        os.environ["KBC_JUDGE"] = "none"  # judge.py times the judge.
        try:
            timed("load", home, "load-conceptnet", conceptnet)
            timed("first mine of 5 captions, with training", home, "mine", "--corpus", five)
            timed("first mine of the corpus, with training", home, "mine", "--corpus", corpus)
            timed("mine of 1,000 other captions", home, "mine", "--corpus", thousand)
            timed("mine of 5 captions", home, "mine", "--corpus", five)
            timed("predict, ranking tails", home, "predict", "trombone", "IsA")
            timed("predict, one fact", home, "predict", "trombone", "IsA", "instrument")
            timed("load again, over Bolt", home, "load-conceptnet", conceptnet)
        finally:
            kbcomplete.ManagedServer(home).stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
