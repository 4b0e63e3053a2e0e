"""Time the judge through the CLI with no verdict cached, beside the plain way to ask its model.

    python benchmarks/judge.py FOLDER HOME CORPUS

HOME holds a loaded graph and a model that fits the corpus. FOLDER must be new. It receives the
verdicts and the queue.
"""

import os
import sys
import time
from pathlib import Path

import torch
from main_job import timed
from transformers import AutoModelForCausalLM, AutoTokenizer

from kbcomplete.corpus.triple_tables import read_triples
from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE, PINNED
from kbcomplete.judge.statements import PROMPT, claim
from kbcomplete.model.device import has_bfloat16
from kbcomplete.util.folders import cache_folder

PLAINLY_ASKED = 8


def without_verdicts(folder):
    """Point kbc at a cache in `folder` that shares everything with the usual one but verdicts."""
    (cache := folder / "cache").mkdir(parents=True)
    for part in cache_folder("").iterdir():
        if part.name != "judge":
            (cache / part.name).symlink_to(part)
    os.environ["KBC_CACHE"] = str(cache)


def plain_rate(triples):
    """Return the triples a second of the whole model, when each is given with its own prompt."""
    dtype = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
    revision = PINNED[DEFAULT_JUDGE]
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_JUDGE, revision=revision, padding_side="left")
    network = AutoModelForCausalLM.from_pretrained(DEFAULT_JUDGE, revision=revision, dtype=dtype)
    start = time.perf_counter()
    batch = tokenizer(
        [PROMPT + claim(one).text for one in triples], padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        network(**batch, logits_to_keep=1)
    return len(triples) / (time.perf_counter() - start)


def main(folder, home, corpus):
    without_verdicts(folder := Path(folder))
    mine, queue = ("mine", "--corpus", corpus, "--dry-run"), folder / "queue.jsonl"
    print("| step | seconds | peak GB, kbc | peak GB, with Neo4j |\n|---|---|---|---|")
    timed("mine", home, *mine, "--output", queue)
    timed("mine again, with the verdicts cached", home, *mine)
    timed("predict, ranking tails", home, "predict", "trombone", "IsA")
    timed("predict, one fact", home, "predict", "oboe", "IsA", "instrument")
    triples = [row.triple for row in read_triples(queue)[:PLAINLY_ASKED]]
    print(f"The plain way judges {plain_rate(triples):.2f} triples a second.")


if __name__ == "__main__":
    main(*sys.argv[1:])
