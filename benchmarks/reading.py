"""Compare a mine with the wordings alone and with prompting the judge's model, on one corpus.

    python benchmarks/reading.py run CORPUS WORK_FOLDER [SENTENCES]
    python benchmarks/reading.py plot WORK_FOLDER PICTURE.png
    python benchmarks/reading.py recall CORPUS QUEUE.jsonl POSITIVES.tsv

`run` needs the graph in KBC_HOME. It writes each system's new triples, best first, with its time,
and a shuffled sample of them to WORK_FOLDER/sample.tsv. The model is prompted with SENTENCES random
sentences. Add a fourth column to the sample, 1 for true and 0 for false, and `plot` draws precision
against the number of facts. A system whose file is there already does not run again.
"""

import copy
import csv
import itertools
import json
import random
import sys
import time
from pathlib import Path

import numpy as np
import torch

import kbcomplete
from kbcomplete import RELATIONS, Triple
from kbcomplete.corpus.triple_tables import read_triples
from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE
from kbcomplete.facts import spellings_of
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.mining.choosing_statements import usable_statements
from kbcomplete.mining.repeats import plain_form
from kbcomplete.model.device import use_device
from kbcomplete.reading.linked_corpus import link_corpus
from kbcomplete.reading.statements import reading_of
from kbcomplete.util.arrays import find, pair_keys
from kbcomplete.util.sequences import batches

PROMPT = """List the commonsense facts that a caption shows and that are true in general, as \
head | relation | tail. Relations: IsA, PartOf, HasA, UsedFor, CapableOf, AtLocation, \
HasProperty, MadeOf, ReceivesAction, HasSubevent, HasPrerequisite, Causes. \
Write none if there is no such fact.

Caption: A woman in a red shirt sands a table in her workshop with sandpaper.
Facts: sandpaper | UsedFor | sanding wood; table | ReceivesAction | sanded

Caption: He smiles and looks at the camera.
Facts: none

Caption: The goalkeeper catches the ball while the fans cheer in the stadium.
Facts: goalkeeper | CapableOf | catch ball; fan | AtLocation | stadium

Caption:"""
MOST_NEW_TOKENS, SENTENCES_AT_ONCE = 40, 48
#: A ranking is cut at these ranks, and SAMPLED triples of each part are labelled.
CUTS, SAMPLED = (0, 500, 1500, 3000, 5000, 8000, 16000, 10**9), 60


def by_kbc(graph, corpus, _sentences):
    return [one.triple for one in kbcomplete.mine(graph, corpus, dry_run=True).candidates]


def by_wordings(graph, corpus, _sentences):
    """Rank what the wordings find by its number of documents, with no model."""
    text = link_corpus(graph, corpus, parses=True)
    reading = reading_of(text, graph, index_facts(graph, text.concepts, RELATIONS), RELATIONS)
    found = usable_statements(reading.statements)
    found.sort(key=lambda one: (-one.features["documents"], one.triple.key))
    return [one.triple for one in found]


def by_prompting(_graph, corpus, sentences):
    """Have the model write each sentence's facts, in batches that share the prompt's cache."""
    sample = random.Random(0).sample([one for d in corpus for one in d.sentences], sentences)
    model = LanguageModel(ModelFiles(DEFAULT_JUDGE), use_device("cpu"))
    answers = [
        answer
        for batch in batches(sorted(sample, key=len), SENTENCES_AT_ONCE)
        for answer in greedy_lines(model, [f" {one}\nFacts:" for one in batch])
    ]
    parts = (
        [one.strip() for one in fact.split("|")] for line in answers for fact in line.split(";")
    )
    return [
        Triple(spellings_of(one[0])[1], one[1], spellings_of(one[2])[1])
        for one in parts
        if len(one) == 3 and all(one) and one[1] in RELATIONS.numbers
    ]


def greedy_lines(model, texts):
    """Continue each text to the end of its line. A finished one leaves the batch."""
    encoded, cache = model.encode(texts), copy.deepcopy(model._keys_and_values(PROMPT, None))
    width, start = max(map(len, encoded)), cache.get_seq_length()
    cache.batch_repeat_interleave(len(texts))
    tokens = torch.tensor([[0] * (width - len(one)) + list(one) for one in encoded])
    mask = torch.tensor(
        [[1] * start + [0] * (width - len(one)) + [1] * len(one) for one in encoded]
    )
    written, rows = [[] for _ in texts], list(range(len(texts)))
    for _ in range(MOST_NEW_TOKENS):
        positions = (mask.cumsum(1) - 1)[:, -tokens.shape[1] :]
        output = model._network(
            tokens, attention_mask=mask, position_ids=positions, cache=cache, logits_to_keep=1
        )
        chosen = output.logits[:, -1].argmax(1)
        for row, token in zip(rows, chosen.tolist(), strict=True):
            written[row].append(token)
        going = [
            n for n, row in enumerate(rows) if "\n" not in model.tokenizer.decode(written[row])
        ]
        if not going:
            break
        cache.batch_select_indices(torch.tensor(going))
        rows, tokens = [rows[n] for n in going], chosen[going, None]
        mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
    return [model.tokenizer.decode(one).partition("\n")[0] for one in written]


SYSTEMS = {"kbc": by_kbc, "wordings": by_wordings, "prompting": by_prompting}


def known_forms(graph):
    rows = graph.read("MATCH (a:Concept)-[r:!CANDIDATE]->(b) RETURN a.name, type(r), b.name")
    return {plain_form(Triple(*row)) for row in rows}


def parts_of(triples):
    """Yield the size of each part of a ranking, with a seeded sample of it."""
    for start, end in itertools.pairwise(CUTS):
        if part := triples[start:end]:
            size = SAMPLED if len(triples) > CUTS[1] else len(part)
            yield len(part), random.Random(start).sample(part, min(size, len(part)))


def run(file, work, sentences="96"):
    work, corpus, sample = Path(work), kbcomplete.Corpus(file), set()
    work.mkdir(exist_ok=True)
    with kbcomplete.connect() as graph:
        known = known_forms(graph)
        for name, system in SYSTEMS.items():
            if not (result := work / f"{name}.json").exists():
                start = time.perf_counter()
                found = system(graph, corpus, int(sentences))
                seconds = time.perf_counter() - start
                new = {plain_form(one): one for one in found if plain_form(one) not in known}
                result.write_text(json.dumps({"seconds": seconds, "triples": list(new.values())}))
            triples = json.loads(result.read_text())["triples"]
            sample.update(tuple(one) for _, part in parts_of(triples) for one in part)
    with (work / "sample.tsv").open("w", newline="") as output:
        csv.writer(output, delimiter="\t").writerows(
            random.Random(0).sample(sorted(sample), len(sample))
        )


def plot(work, picture):
    from matplotlib.figure import Figure

    with Path(work, "sample.tsv").open(newline="") as file:
        labels = {tuple(triple): int(label) for *triple, label in csv.reader(file, delimiter="\t")}
    axes = Figure(figsize=(6.4, 3.8), layout="constrained").subplots()
    for name in SYSTEMS:
        result = json.loads(Path(work, f"{name}.json").read_text())
        parts = list(parts_of(result["triples"]))
        counts = np.cumsum([size for size, _ in parts])
        true = np.cumsum(
            [size * np.mean([labels[tuple(one)] for one in part]) for size, part in parts]
        )
        axes.plot(
            counts, 100 * true / counts, "o-", label=f"{name}, {result['seconds'] / 60:.0f} min"
        )
        print(name, *(f"{n:,}: {t / n:.0%}" for n, t in zip(counts, true, strict=True)), sep="\t")
    axes.axhline(80, color="grey", linewidth=0.5)
    axes.set(xscale="log", ylim=(0, 100), xlabel="new facts, best first", ylabel="true (%)")
    axes.legend(loc="lower left")
    axes.figure.savefig(picture, dpi=110)


def recall(file, queue, positives):
    """Print the share of true triples that is proposed, of the new ones whose ends meet."""
    proposed = {plain_form(row.triple) for row in read_triples(queue)}
    with kbcomplete.connect() as graph:
        text, known = link_corpus(graph, kbcomplete.Corpus(file)), known_forms(graph)
    meeting = set()
    for triple in (row.triple for row in read_triples(positives)):
        heads, tails = (np.array(text.linker.named_by(end.split()), int) for end in triple[::2])
        if find(text.counted.keys, pair_keys(heads[:, None], tails).ravel())[0].any():
            meeting.add(plain_form(triple))
    new = meeting - known
    print(f"{len(new & proposed)} of {len(new)}: {len(new & proposed) / len(new):.0%}")


if __name__ == "__main__":
    {"run": run, "plot": plot, "recall": recall}[sys.argv[1]](*sys.argv[2:])
