"""Define the two sides, kbc and a baseline, of each comparison that speed.py times.

A side is a function of the inputs. It returns its seconds, or a dict with the key `seconds`.
"""

import functools
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import kbcomplete
from kbcomplete.graph.concepts import best_connected

KBC = Path(sys.executable).with_name("kbc")
BARE_SCRIPT = """
import neo4j, sys
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", sys.stdin.read())) as driver:
    print(driver.execute_query(sys.argv[2]).records)
"""
BARE_QUERIES = {
    "candidates": "MATCH (a)-[c:CANDIDATE {status: 'pending'}]->(b) "
    "RETURN a.name, c, b.name ORDER BY c.confidence DESC LIMIT 50",
    "accept": "MATCH ()-[c:CANDIDATE {key: 'KEY'}]->() SET c.seen = true",
    "db status": "RETURN 1",
}
#: The paper's model is timed on this many batches of 256, and the total is extrapolated.
SAMPLED_BATCHES = 40


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def kbc(home, *arguments):
    subprocess.run([KBC, *map(str, arguments), "--home", home], check=True, capture_output=True)


@contextmanager
def new_graph(folder=None):
    """Yield an empty graph in a temporary home, and stop its server afterwards."""
    with tempfile.TemporaryDirectory(dir=folder) as home, kbcomplete.Graph(home) as graph:
        try:
            yield graph
        finally:
            graph.server.stop()


def load_ours(inputs, file="full"):
    with new_graph(inputs.folder) as graph:
        return seconds(kbc, graph.home, "load-conceptnet", getattr(inputs, file))


def load_again(inputs):
    """Reuse kbc's result for the full-size load, to compare it with `load_floor`."""
    return inputs.result("load at full size", "kbc")


def load_plain(inputs, file="full"):
    import plain

    with new_graph(inputs.folder) as graph, plain.driver_for(graph.endpoint) as driver:
        return seconds(plain.load, driver, getattr(inputs, file))


def load_floor(inputs):
    """Time what no load can avoid: decompression, Neo4j's importer, start-up and indexing."""
    from kbcomplete.graph.importing.conceptnet import read_assertions
    from kbcomplete.graph.importing.offline_import import write_tables
    from kbcomplete.graph.schema import create_schema
    from kbcomplete.util.files import read_blocks

    with new_graph(inputs.folder) as graph:
        filling = write_tables(graph.home, read_assertions(inputs.full, "", ("en",)), "", "")
        return (
            seconds(sum, map(len, read_blocks(inputs.full, "")))
            + seconds(graph.server.replace_store, filling)
            + seconds(lambda: create_schema(graph))
        )


def own_server_ours(inputs):
    """Time loading the extract over Bolt, as into a server that the user runs."""
    with new_graph(inputs.folder) as graph, kbcomplete.Graph(graph.home, graph.endpoint) as own:
        return seconds(kbcomplete.load_conceptnet, own, inputs.extract)


def batches(inputs, caps, ours):
    """Time sampling the neighbours of ten batches of 512 well connected concepts.

    The sampler's cache starts empty. Batches of other concepts run first, to warm up the JVM.
    """
    import plain

    graph = kbcomplete.Graph(inputs.home)
    ids = best_connected(graph, 20_480)
    random.Random(0).shuffle(ids)
    driver = plain.driver_for(graph.endpoint)

    def fetch(seeds):
        sampler = kbcomplete.Neo4jSampler(graph, hops=len(caps), neighbours=caps)
        for start in range(0, len(seeds), 512):
            batch = seeds[start : start + 512]
            sampler.sample(batch) if ours else plain.sample(driver, batch, caps)

    fetch(ids[5120:])
    return seconds(fetch, ids[:5120])


def _plain_rate(inputs, training):
    """Return the baseline model's instances per second, and the corpus's number of instances.

    An instance is a word from each of two consecutive sentences.
    """
    import plain
    import torch

    from kbcomplete.corpus.sentences import tokenise
    from kbcomplete.model.device import use_device
    from kbcomplete.reading.linked_corpus import linker_for

    use_device("cpu")  # This gives the baseline the same allocator settings as kbc.
    graph = kbcomplete.Graph(inputs.home)
    linker, driver, windows = linker_for(graph), plain.driver_for(graph.endpoint), []
    documents = [list(map(tokenise, one.sentences)) for one in kbcomplete.Corpus(inputs.corpus)]
    linker.learn(token for document in documents for tokens in document for token in tokens)
    for tokens in documents:
        words = [
            {one.start: one.concept for one in found if one.length == 1}
            for found in linker.link(tokens)
        ]
        windows += itertools.pairwise(zip(map(len, tokens), words, strict=True))
    total = sum(len(one[1]) * len(other[1]) for one, other in windows)
    instances = [
        (size + other_size, start, size + other_start, one, other)
        for (size, words), (other_size, others) in random.Random(0).sample(windows, 2000)
        for (start, one), (other_start, other) in itertools.product(words.items(), others.items())
    ]
    if training:
        random.Random(0).shuffle(instances)
    vectors, model = torch.randn(max(linker.names) + 100_000, 384), plain.PaperModel()
    optimiser = torch.optim.Adam(model.parameters()) if training else None

    def one_batch(start):
        rows = torch.tensor(instances[start : start + 256])
        concepts, ends = rows[:, 3:].flatten().unique(return_inverse=True)
        nodes, (sources, targets, types) = plain.sample(driver, concepts.tolist(), [100])
        edges, owners = plain.each_ends_edges(ends, targets)
        tokens = torch.randint(len(vectors), (len(rows), int(rows[:, 0].max())))
        plain.step(
            model,
            optimiser,
            (vectors, tokens, rows[:, 1:3], nodes[sources[edges]], types[edges], owners),
        )

    times = [seconds(one_batch, 256 * number) for number in range(SAMPLED_BATCHES + 2)]
    return 256 * SAMPLED_BATCHES / sum(times[2:]), total


def epoch_plain(inputs):
    return inputs.result("epoch", "kbc")["pairs"] / _plain_rate(inputs, training=True)[0]


def mining_plain(inputs):
    rate, instances = _plain_rate(inputs, training=False)
    return {"seconds": instances / rate, "instances": instances}


def _hidden(inputs):
    """Return the corpus, protocol, split and consecutive pool of salt 1, and a function for AP."""
    from kbcomplete.evaluation.metrics import ALL, ranking_of
    from kbcomplete.evaluation.splits import CONSECUTIVE, Protocol

    corpus = kbcomplete.Corpus(inputs.corpus)
    protocol = Protocol(kbcomplete.Graph(inputs.home), corpus)
    split = protocol.hiding_pairs("1")
    return (
        corpus,
        protocol,
        split,
        split.pools[CONSECUTIVE],
        lambda *ranked: ranking_of(*ranked, ALL, kbcomplete.RELATIONS).figures().ap,
    )


def training_ours(inputs, rounds):
    """Time linking the corpus and training for `rounds` of the first epoch's eight rounds.

    The phrase vectors are already cached. The result also has the AP that the model reaches.
    """
    from kbcomplete.evaluation.pools import PoolScorer
    from kbcomplete.features.inputs import graph_inputs, with_corpus
    from kbcomplete.graph.temporary import temporary_graph
    from kbcomplete.settings import ModelSettings
    from kbcomplete.training import loop
    from kbcomplete.training.graph_model import trainer as training
    from kbcomplete.training.graph_model.examples import Examples
    from kbcomplete.training.graph_model.obtaining import train_on

    corpus, protocol, split, keys, average_precision = _hidden(inputs)
    epoch, all_rounds, found = loop._run_epoch, Examples.epoch, {}

    def timed_epoch(*arguments):
        found["epoch"] = seconds(epoch, *arguments)

    def some_rounds(examples, number):
        found["pairs"] = examples.pairs_per_epoch
        return itertools.islice(all_rounds(examples, number), rounds)

    training._MOST_EPOCHS, loop._run_epoch = 1, timed_epoch
    Examples.epoch = some_rounds
    with temporary_graph(protocol.as_uris(split.visible)) as graph:
        start = time.perf_counter()
        model = train_on(linked := with_corpus(graph_inputs(graph, ModelSettings(), "cpu"), corpus))
        found["seconds"] = time.perf_counter() - start
        pool = PoolScorer(linked, model, protocol.names)(keys, split.hidden)
    return found | {"ap": average_precision(pool.raw, pool.truth)}


def epoch_ours(inputs):
    run = training_ours(inputs, 8)
    return run | {"seconds": run["epoch"]}


def complex_plain(inputs):
    """Time training PyKEEN's ComplEx on the visible facts, and measure its AP."""
    import numpy as np
    import peers

    from kbcomplete.model.device import use_device
    from kbcomplete.util.arrays import pair_ends

    use_device("cpu")  # This gives the baseline the same allocator settings as kbc.
    _, _, split, keys, average_precision = _hidden(inputs)
    start = time.perf_counter()
    model = peers.ComplEx(split.visible, np.unique(pair_ends(keys)), peers.BEST_COMPLEX)
    elapsed = time.perf_counter() - start
    return {
        "seconds": elapsed,
        "ap": average_precision(model.scores(keys, peers.BEST_PRIOR_WEIGHT), split.hidden.of(keys)),
    }


def mining_ours(inputs):
    if not list(inputs.home.glob("models/*/model.json")):
        kbc(inputs.home, "train", "--corpus", inputs.corpus)
    # The baseline neither parses nor judges, so the two raw rankings are compared.
    return seconds(kbc, inputs.home, "mine", "--corpus", inputs.corpus, "--unfiltered")


def writing(inputs, ours):
    """Time writing 100,000 candidates to a graph that holds the extract."""
    import plain
    from review import random_edges

    from kbcomplete.graph.runs import write_edges

    def as_row(edge):
        head, _, tail = edge.triple.uris
        named = {
            "key": edge.triple.key,
            "relation": edge.triple.relation,
            "status": "pending",
            "run": "a",
        }
        names = ("confidence", "support", "evidence", "paths")
        return {
            "head": head,
            "tail": tail,
            "properties": named | {name: getattr(edge, name) for name in names},
        }

    with new_graph(inputs.folder) as graph:
        kbcomplete.load_conceptnet(graph, inputs.extract)
        edges, driver = random_edges(graph, 100_000), plain.driver_for(graph.endpoint)
        if ours:
            return seconds(write_edges, graph, edges, "a", are_new=True)
        return seconds(lambda: plain.write(driver, list(map(as_row, edges))))


def command(inputs, name, ours):
    """Return the median time of nine runs of a `kbc` command, or of a script with one query."""
    graph = kbcomplete.Graph(inputs.home)

    def bare(key):
        script = [
            sys.executable,
            "-c",
            BARE_SCRIPT,
            graph.endpoint.uri,
            BARE_QUERIES[name].replace("KEY", key),
        ]
        subprocess.run(
            script, input=graph.endpoint.password.encode(), check=True, capture_output=True
        )

    def own(key):
        kbc(inputs.home, *name.split(), *[key][: name == "accept"])

    keys = [one.key for one in kbcomplete.list_candidates(graph, limit=9)]
    median = statistics.median(seconds(own if ours else bare, key) for key in keys)
    if ours and name == "accept":
        kbcomplete.undo(graph, keys)
    return median


def _both(function, *arguments):
    """Return kbc's side and the baseline's, from a function whose last parameter is `ours`."""
    return tuple(functools.partial(_call, function, (*arguments, ours)) for ours in (True, False))


def _call(function, arguments, inputs):
    return function(inputs, *arguments)


#: For each comparison: kbc's side, the baseline's, and the target for its time divided by kbc's.
COMPARISONS = {
    "load at full size": (load_ours, load_plain, 3),
    "load of English rows": (
        *(functools.partial(side, file="english") for side in (load_ours, load_plain)),
        3,
    ),
    "load against its floor": (load_again, load_floor, 1 / 1.5),
    "load into your own server": (
        own_server_ours,
        functools.partial(load_plain, file="extract"),
        2,
    ),
    "cold 1-hop batches": (*_both(batches, [200]), 10),
    "cold 2-hop batches": (*_both(batches, [50, 10]), 10),
    "time to AP": (functools.partial(training_ours, rounds=1), complex_plain, 4),
    "epoch": (epoch_ours, epoch_plain, 10),
    "mining": (mining_ours, mining_plain, 20),
    "writing 100,000 candidates": (*_both(writing), 2),
    **{f"kbc {name}": (*_both(command, name), 1 / 1.5) for name in BARE_QUERIES},
}
