"""Hide some of a graph's facts, train on the rest, and measure how many are recovered."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Literal, Unpack, get_args

import numpy as np

from kbcomplete.corpus.documents import Corpus, CorpusSource
from kbcomplete.corpus.language import english_corpus
from kbcomplete.errors import InputError
from kbcomplete.evaluation.metrics import ALL, TYPED_ONLY, Figures, Ranking, ranking_of
from kbcomplete.evaluation.pools import PoolScorer
from kbcomplete.evaluation.results import Evaluation, Recovery
from kbcomplete.evaluation.splits import CONSECUTIVE, ONE_SENTENCE, Protocol, Split
from kbcomplete.features.inputs import graph_inputs, with_corpus
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded
from kbcomplete.graph.temporary import temporary_graph
from kbcomplete.model.device import use_device
from kbcomplete.relations import RelationSet
from kbcomplete.settings import DEFAULT_SALTS, ModelOptions, ModelSettings
from kbcomplete.training.graph_model.obtaining import train_on
from kbcomplete.util.arrays import Array, Mask
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import Output
from kbcomplete.util.progress import log

Hide = Literal["pairs", "concepts"]
#: The name of the ranking that holds the typed relations after the default filters.
QUEUE = "queue"


@dataclass(frozen=True)
class _Trial:
    """The results for one salt."""

    #: The metrics, by the name of the pool and the name of the ranking.
    figures: dict[tuple[str, str], Figures]
    #: The main pool's rankings, which the report plots.
    rankings: dict[str, Ranking]
    training_seconds: float


def evaluate(
    graph: Graph,
    corpus: CorpusSource,
    *,
    salts: Sequence[str] = DEFAULT_SALTS,
    hide: Hide = "pairs",
    without: Sequence[str] = (),
    report: StrPath | None = None,
    force: bool = False,
    **options: Unpack[ModelOptions],
) -> Evaluation:
    """For each salt, train on a copy of `graph` with facts hidden, and rank the corpus's pairs.

    A salt is a string that seeds the choice of what to hide. `graph` and its models stay as they
    are. `without` names parts of the model to leave out. `report` is an HTML file for the table and
    plots, and `force` lets it replace a file that is not an earlier report.
    """
    salts = [salts] if isinstance(salts, str) else list(dict.fromkeys(map(str, salts)))
    if hide not in get_args(Hide) or not salts:
        raise InputError("Give at least one salt, and hide either pairs or concepts.")
    settings, device = ModelSettings.of(options, without), options.get("device", "auto")
    use_device(device)
    corpus = english_corpus(corpus)
    file = None if report is None else Output(report, "evaluate", force=force, inputs=corpus.files)
    require_loaded(graph)
    protocol = Protocol(graph, corpus)
    splits = {salt: protocol.split(salt, hide) for salt in salts}
    for salt, split in splits.items():
        if not any(split.hidden.links(keys).any() for keys in split.pools.values()):
            raise InputError(
                f"No fact that the salt {salt!r} hides joins two words that occur together in the "
                "corpus, so there is nothing to find. Evaluate on more text."
            )

    # A corpus of one-sentence documents has no consecutive sentences, so that pool is empty.
    main = CONSECUTIVE if len(splits[salts[0]].pools[CONSECUTIVE]) else ONE_SENTENCE
    trials = {}
    for number, (salt, split) in enumerate(splits.items(), 1):
        log.info("Salt %s (%d of %d): hiding %s.", salt, number, len(salts), hide)
        trials[salt] = _trial(protocol, split, main, corpus, settings, device)
    evaluation = Evaluation(
        _means([trial.figures for trial in trials.values()]),
        {salt: _means([trial.figures]) for salt, trial in trials.items()},
        float(np.mean([trial.training_seconds for trial in trials.values()])),
    )
    if file:
        from kbcomplete.evaluation.report import write_report

        rankings = {salt: trial.rankings for salt, trial in trials.items()}
        title = f"Hidden {hide}: {', '.join(corpus.source_names)}"
        with file.writing() as draft:
            write_report(draft, title, main, evaluation, rankings)
    return evaluation


def _trial(
    protocol: Protocol,
    split: Split,
    main: str,
    corpus: Corpus,
    settings: ModelSettings,
    device: str,
) -> _Trial:
    """Train on a temporary graph of the split's visible facts, and score each of its pools."""
    with temporary_graph(protocol.as_uris(split.visible), protocol.relations) as graph:
        start = time.perf_counter()
        inputs = with_corpus(graph_inputs(graph, settings, device), corpus)
        stored = train_on(inputs)
        seconds = time.perf_counter() - start

        scorer = PoolScorer(inputs, stored, protocol.names)
        figures: dict[tuple[str, str], Figures] = {}
        plotted = {}
        for pool, keys in split.pools.items():
            raw, queue, truth, _ = scorer(keys, split.hidden)
            rankings = _rankings(raw, queue, truth, protocol.relations, by_relation=pool == main)
            figures |= {(pool, name): one.figures() for name, one in rankings.items() if one.facts}
            if pool == main:
                plotted = {name: rankings[name] for name in (ALL, TYPED_ONLY)}
    return _Trial(figures, plotted, seconds)


def _rankings(
    raw: Array, queue: Array, truth: Mask, relations: RelationSet, *, by_relation: bool
) -> dict[str, Ranking]:
    """Return a pool's rankings by name: all, typed, queue and, if asked, each relation.

    The arrays are [2, pairs, relations]. Only a relation with a hidden fact gets its own ranking.
    """
    listed = np.flatnonzero(truth.any(axis=(0, 1)) & by_relation)
    return {
        **{name: ranking_of(raw, truth, name, relations) for name in (ALL, TYPED_ONLY)},
        QUEUE: ranking_of(queue, truth, TYPED_ONLY, relations),
        **{
            relations[one].name: ranking_of(raw, truth, relations[one].name, relations)
            for one in listed
        },
    }


def _means(trials: Sequence[Mapping[tuple[str, str], Figures]]) -> list[Recovery]:
    """Average each row's metrics over the trials that have it.

    The summary rows of every pool come first, then the single relations, those with most facts
    first.
    """
    rows = []
    for key in dict.fromkeys(key for trial in trials for key in trial):
        *columns, errors = zip(*(astuple(one[key]) for one in trials if key in one), strict=True)
        facts, ap, at_100, at_1000 = np.mean(columns, axis=1).tolist()
        measured = [error for error in errors if error is not None]
        ece = float(np.mean(measured)) if measured else None
        rows.append(Recovery(*key, round(facts, 1), ap, at_100, at_1000, ece))
    summaries = [row for row in rows if row.relations in (ALL, TYPED_ONLY, QUEUE)]
    return summaries + sorted(
        set(rows) - set(summaries), key=lambda row: (-row.facts, row.relations)
    )
