"""Measure hidden-fact recovery for kbc, its baselines, its ablations, and new concepts.

    pip install '.[benchmarks]'
    python benchmarks/hidden_facts.py FOLDER CONCEPTNET_FILE CORPUS... [--table NAME]...

Each finished run is cached in FOLDER, so the script resumes and several copies can share the work.
The ablation, the new concepts and the search for PyKEEN's settings use the first corpus.
"""

import argparse
import functools
import json
import logging
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import peers
import torch
from filelock import FileLock

import kbcomplete
from kbcomplete.embeddings.encoder_names import SMALL_ENCODER
from kbcomplete.embeddings.phrase_vectors import PhraseVectors
from kbcomplete.evaluation.metrics import ALL, TYPED_ONLY, ranking_of
from kbcomplete.evaluation.splits import CONSECUTIVE, Protocol
from kbcomplete.model.device import mixed_precision
from kbcomplete.settings import DEFAULT_SALTS
from kbcomplete.util.arrays import pair_ends

#: Settings are chosen on this salt, and no reported figure comes from it.
TUNING_SALT = "tuning"
PRIOR_WEIGHTS = (0, 0.5, 1, 2)
VARIANTS = {
    "default": {},
    "no text": {"without": ["text"]},
    "no GCN": {"without": ["gcn"]},
    "no graph": {"without": ["graph"]},
    "no pair head": {"without": ["pair-head"]},
    "two hops": {"hops": 2},
}


class Benchmark:
    """The runs behind each table, with their results cached in `folder`."""

    def __init__(self, folder, graph, corpora):
        self.folder, self.graph, self.corpora = folder, graph, corpora
        self.protocol = functools.cache(lambda corpus: Protocol(graph, kbcomplete.Corpus(corpus)))

    def cached_result(self, name, run):
        """Return the result stored under `name`, calling `run` under a lock if there is none."""
        file = self.folder / f"{name}.json"
        with FileLock(f"{file}.lock"):
            if not file.exists():
                file.write_text(json.dumps(run()))
        return json.loads(file.read_text())

    def ours(self, corpus, salt, variant="default", hide="pairs"):
        def run():
            options = VARIANTS[variant] | {"salts": [salt], "hide": hide}
            result = kbcomplete.evaluate(self.graph, corpus, **options)
            return {"seconds": result.training_seconds} | {
                f"{row.pool} {row.relations}": asdict(row) for row in result.rows
            }

        return self.cached_result(f"kbc {corpus.name} {salt} {hide} {variant}", run)

    def adamic_adar(self, corpus, salt):
        def run():
            split = self.protocol(corpus).hiding_pairs(salt)
            return measured(split, functools.partial(peers.adamic_adar, split.visible))

        return self.cached_result(f"adamic-adar {corpus.name} {salt}", run)

    def complex_runs(self, salt, configuration, corpora):
        """Train one ComplEx for all corpora, and return its figures by corpus and prior weight."""

        def run():
            splits = {one.name: self.protocol(one).hiding_pairs(salt) for one in corpora}
            pools = [split.pools[CONSECUTIVE] for split in splits.values()]
            pools += [split.pools["sentence"] for split in splits.values()]
            visible, start = splits[corpora[0].name].visible, time.perf_counter()
            model = peers.ComplEx(visible, np.unique(pair_ends(np.hstack(pools))), configuration)
            seconds = {"seconds": time.perf_counter() - start}
            return {
                name: [
                    seconds | measured(split, functools.partial(model.scores, prior_weight=weight))
                    for weight in PRIOR_WEIGHTS
                ]
                for name, split in splits.items()
            }

        return self.cached_result(f"complex {salt} {' '.join(map(str, configuration))}", run)

    def search_table(self):
        """Print each ComplEx configuration's figures on the tuning salt, with its best prior."""
        first = self.corpora[0]
        for configuration in peers.COMPLEX_SEARCH:
            runs = self.complex_runs(TUNING_SALT, configuration, [first])[first.name]
            best = int(np.argmax([run[f"{CONSECUTIVE} {ALL}"]["ap"] for run in runs]))
            print_row(f"{configuration}, prior x {PRIOR_WEIGHTS[best]}", [runs[best]], CONSECUTIVE)

    def peers_table(self):
        configuration, prior = peers.BEST_COMPLEX, PRIOR_WEIGHTS.index(peers.BEST_PRIOR_WEIGHT)
        for corpus in self.corpora:
            complex_runs = [
                self.complex_runs(salt, configuration, self.corpora)[corpus.name][prior]
                for salt in DEFAULT_SALTS
            ]
            adamic_adar = [self.adamic_adar(corpus, salt) for salt in DEFAULT_SALTS]
            for pool in (CONSECUTIVE, "sentence"):
                print_row(f"{corpus.name}, {pool}: ComplEx", complex_runs, pool)
                print_row(f"{corpus.name}, {pool}: Adamic-Adar", adamic_adar, pool)

    def kbc_table(self):
        for corpus in self.corpora:
            runs = [self.ours(corpus, salt) for salt in DEFAULT_SALTS]
            for pool in (CONSECUTIVE, "sentence", "phrases"):
                print_row(f"{corpus.name}, {pool}: kbc", runs, pool)

    def ablation_table(self):
        for variant in VARIANTS:
            print_row(variant, [self.ours(self.corpora[0], DEFAULT_SALTS[0], variant)], CONSECUTIVE)

    def concepts_table(self):
        corpus, salt = self.corpora[0], DEFAULT_SALTS[0]

        def nearest_neighbour():
            protocol, cpu = self.protocol(corpus), torch.device("cpu")
            embed = PhraseVectors(SMALL_ENCODER, cpu, functools.partial(mixed_precision, cpu))

            def vectors_of(ids):
                return torch.from_numpy(embed([protocol.names[one] for one in ids])).float()

            split = protocol.hiding_concepts(salt)
            scorer = functools.partial(
                peers.nearest_neighbour, split.visible, vectors_of=vectors_of
            )
            return measured(split, scorer, (CONSECUTIVE, "phrases"))

        baseline = self.cached_result(f"nearest {corpus.name} {salt}", nearest_neighbour)
        for pool in (CONSECUTIVE, "phrases"):
            print_row(f"{pool}: nearest neighbour", [baseline], pool)
            print_row(f"{pool}: kbc", [self.ours(corpus, salt, hide="concepts")], pool)


def measured(split, scorer, pools=(CONSECUTIVE, "sentence")):
    """Return the metrics of `scorer` on each pool, for all relations and for the typed ones."""
    figures = {}
    for pool in pools:
        scores, truth = scorer(split.pools[pool]), split.hidden.of(split.pools[pool])
        for relations in (ALL, TYPED_ONLY):
            ranking = ranking_of(scores, truth, relations, kbcomplete.RELATIONS)
            figures[f"{pool} {relations}"] = asdict(ranking.figures()) | {"ece": None}
    return figures


def print_row(label, runs, pool):
    """Print a table row with the means of one pool's metrics over `runs`."""

    def cell(relations, name):
        values = [run.get(f"{pool} {relations}", {}).get(name) for run in runs]
        return "" if None in values else f"{np.mean(values):.3f}"

    cells = [cell(one, name) for one in (ALL, TYPED_ONLY) for name in ("ap", "p_at_100")]
    cells += [cell(ALL, "p_at_1000"), cell("queue", "p_at_100"), cell(ALL, "ece")]
    seconds = np.mean([run.get("seconds", 0) for run in runs])
    print("|", " | ".join([label, *cells, f"{seconds:.0f}"]), "|", flush=True)


def main():
    tables = ("kbc", "search", "peers", "ablation", "concepts")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("conceptnet")
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--table", choices=tables, action="append")
    arguments = parser.parse_args()
    logging.basicConfig(level="WARNING", format="%(asctime)s %(message)s")
    logging.getLogger("kbcomplete").setLevel("INFO")
    with kbcomplete.Graph(arguments.folder / "home") as graph:
        if not graph.server.has_store:
            kbcomplete.load_conceptnet(graph, arguments.conceptnet)
        benchmark = Benchmark(arguments.folder, graph, arguments.corpora)
        for table in arguments.table or tables:
            print(f"\n| {table} | AP | P@100 | typed AP | typed P@100 | P@1000 ", end="")
            print("| queue P@100 | ECE | seconds |\n" + "|---" * 9 + "|")
            getattr(benchmark, f"{table}_table")()
    print(f"\nThe server is still up: kbc db stop --home {graph.home}")


if __name__ == "__main__":
    main()
