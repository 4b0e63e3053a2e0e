"""Write a data set to files, with its statistics beside the paper's tables 2 and 3."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kbcomplete.corpus.documents import Corpus
from kbcomplete.reproduce.mining_paper.dataset import LABELS, PARTS, Dataset
from kbcomplete.reproduce.mining_paper.systems import NEGATIVE_SHARES, PUBLISHED_SIZES, SPLITS
from kbcomplete.util.files import write_jsonl
from kbcomplete.util.outputs import Output

DATASET_FILES = ("statistics.jsonl", "instances.jsonl", "removed-facts.jsonl")
_NAMES = {"swag": "SWAG190K", "story": "STORY244K"}
_COLUMNS = ("dataset", "split", "relations", "instances", "percent_negative", *PARTS)


def describe(data: Dataset, like: str, sources: Sequence[str]) -> str:
    """Return a message that compares the data set's size with that of the paper's set `like`."""
    ours, *_, theirs = (
        "{instances:,} instances ({train:,} train, {dev:,} dev, {test:,} test), {relations} "
        "labels, {percent_negative:.2f}% None".format_map(row)
        for row in _statistics(data, like)
    )
    return f"From {', '.join(sources)}: {ours}. It stands for {_NAMES[like]}: {theirs}."


def write_dataset(files: Mapping[str, Output], data: Dataset, corpus: Corpus, like: str) -> None:
    """Write the statistics, the instances, and the facts that the held-out graph lacks."""
    removed = (
        {"head": data.words[head], "relation": LABELS[1 + relation], "tail": data.words[tail]}
        for head, relation, tail in data.facts[data.removed].tolist()
    )
    tables = (_statistics(data, like), _instances(data, corpus), removed)
    for name, rows in zip(DATASET_FILES, tables, strict=True):
        with files[name].writing() as draft:
            write_jsonl(draft, rows)


def _statistics(data: Dataset, like: str) -> list[dict[str, object]]:
    """Return a row of sizes for each of our splits, and a last one for the paper's data set."""
    ours = (len(np.unique(data.labels)), len(data), 100 * float(np.mean(data.labels == 0)))
    rows = [("ours", split, *ours, *map(len, data.parts(split).values())) for split in SPLITS]
    relations, *sizes = PUBLISHED_SIZES[like]
    theirs = (_NAMES[like], SPLITS[0], relations, sum(sizes), 100 * NEGATIVE_SHARES[like], *sizes)
    return [dict(zip(_COLUMNS, row, strict=True)) for row in [*rows, theirs]]


def _instances(data: Dataset, corpus: Corpus) -> Iterator[dict[str, object]]:
    """Yield each instance as a record, with the part that it belongs to in each split."""
    part_of = {split: np.empty(len(data), object) for split in SPLITS}
    for split in SPLITS:
        for part, rows in data.parts(split).items():
            part_of[split][rows] = part
    for row, window in enumerate(data.windows.tolist()):
        first, second = corpus.window(window)
        yield {
            "sentence1": first,
            "sentence2": second,
            "phrase1": data.words[data.ends[0, row]],
            "phrase2": data.words[data.ends[1, row]],
            "relation": LABELS[data.labels[row]],
        } | {split: parts[row] for split, parts in part_of.items()}
