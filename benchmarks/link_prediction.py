"""Rank a benchmark's test triples with kbc, and with PyKEEN for a given time. Print the table.

    pip install '.[benchmarks]'
    python benchmarks/link_prediction.py DATA_FOLDER [PYKEEN_SECONDS]

The folder has train.tsv, valid.tsv and test.tsv, and may have entities.tsv. PyKEEN tries each of
its configurations for an equal share of its time, by default as long as kbc took. Each row is one's
best epoch by validation MRR. Its seconds count only the training up to that epoch. The last rows
stop kbc's training early, until it reaches the test MRR of PyKEEN's best row.
"""

import copy
import logging
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

from sides import new_graph

import kbcomplete
from kbcomplete.ranking import rankers
from kbcomplete.training.loop import train

#: The model, its size, and the weight of its penalty. All train one-against-all with inverses.
CONFIGURATIONS = [
    *(("ComplEx", 200, weight) for weight in (0.0, 0.003, 0.01, 0.02)),
    *(("ComplEx", 64, weight) for weight in (0.003, 0.1)),
]
#: On a graph whose training file is larger than this, an epoch of those takes minutes.
LARGE_BYTES, FOR_LARGE_GRAPHS = 1_000_000, [("ComplEx", 32, 0.003), ("ComplEx", 100, 0.003)]


def with_kbc(folder, epochs=None):
    """Return the results, and the seconds from the call until the training and the test end."""
    ends = []

    def timed_training(task, checkpoints):
        train(replace(task, most_epochs=epochs or task.most_epochs), checkpoints)
        ends.append(time.perf_counter())

    with new_graph() as graph, mock.patch.object(rankers, "train", timed_training):
        names = folder / "entities.tsv"
        kbcomplete.load(graph, folder / "train.tsv", names=names if names.exists() else None)
        start = time.perf_counter()
        rows = kbcomplete.evaluate_ranking(graph, folder / "test.tsv", folder / "valid.tsv")
        return rows, ends[-1] - start, time.perf_counter() - start


def with_pykeen(folder, name, size, penalty, seconds):
    """Return the validation MRR, the test MRR and the seconds of training, at the best epoch."""
    import torch
    from pykeen.datasets import PathDataset
    from pykeen.evaluation import RankBasedEvaluator
    from pykeen.models import model_resolver
    from pykeen.training import LCWATrainingLoop

    paths = (folder / f"{part}.tsv" for part in ("train", "test", "valid"))
    data = PathDataset(*paths, create_inverse_triples=True)
    model = model_resolver.make(
        name,
        triples_factory=data.training,
        embedding_dim=size,
        loss="crossentropy",
        regularizer_kwargs={"weight": penalty, "p": 3.0},
        entity_initializer="xavier_uniform",
        relation_initializer="xavier_uniform",
        random_seed=0,
    )
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    loop = LCWATrainingLoop(
        model=model,
        triples_factory=data.training,
        optimizer=optimiser,
        automatic_memory_optimization=False,
    )

    def mrr(part):
        known = [one.mapped_triples for one in data.factory_dict.values()]
        found = RankBasedEvaluator().evaluate(
            model,
            part.mapped_triples,
            batch_size=256,
            use_tqdm=False,
            additional_filter_triples=known,
        )
        return found.get_metric("both.realistic.inverse_harmonic_mean_rank")

    best, spent, epochs, step = (0, 0, None), 0, 0, max(1, 50_000 // data.training.num_triples)
    while spent < seconds:
        start, epochs = time.perf_counter(), epochs + step
        loop.train(
            data.training,
            num_epochs=epochs,
            batch_size=256,
            continue_training=epochs > step,
            use_tqdm=False,
        )
        spent += time.perf_counter() - start
        if (found := mrr(data.validation)) > best[0]:
            best = (found, spent, copy.deepcopy(model.state_dict()))
    model.load_state_dict(best[2])
    return best[0], mrr(data.testing), best[1]


def main(folder, seconds=None):
    logging.basicConfig(format="%(relativeCreated)8d %(message)s")
    logging.getLogger("kbcomplete").setLevel(logging.INFO)
    folder = Path(folder)
    rows, trained, taken = with_kbc(folder)
    print(*rows, sep="\n")
    print("| system | validation MRR | test MRR | seconds |\n|---|---|---|---|")
    print(f"| kbc | | {rows[0].mrr:.3f} | {trained:.0f}; with the test, {taken:.0f} |", flush=True)
    budget = float(taken if seconds is None else seconds)
    if not budget:
        return
    is_large = (folder / "train.tsv").stat().st_size > LARGE_BYTES
    configurations, tried = FOR_LARGE_GRAPHS if is_large else CONFIGURATIONS, []
    for configuration in configurations:
        valid, test, spent = with_pykeen(folder, *configuration, budget / len(configurations))
        print(f"| PyKEEN {configuration} | {valid:.3f} | {test:.3f} | {spent:.0f} |", flush=True)
        tried.append((valid, test))
    for epochs in (1, 2, 4):
        rows, trained, _ = with_kbc(folder, epochs)
        print(f"| kbc, {epochs} epochs | | {rows[0].mrr:.3f} | {trained:.1f} |", flush=True)
        if rows[0].mrr >= max(tried)[1]:
            break


if __name__ == "__main__":
    main(*sys.argv[1:])
