"""Run the MCScript experiments, and report our figures beside those of MITRE's paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbcomplete.embeddings.encoder_names import LARGE_ENCODER, READING_ENCODER, SMALL_ENCODER
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import is_loaded, require_loaded
from kbcomplete.qa.questions import are_right
from kbcomplete.qa.statistics import interval
from kbcomplete.reproduce.mcscript.experiments import Experiments
from kbcomplete.reproduce.mcscript.influence import Influence, influence_tables
from kbcomplete.reproduce.mcscript.knowledge_study import KnowledgeGain, gains
from kbcomplete.reproduce.mcscript.question_types import TypeResult, type_table
from kbcomplete.reproduce.mcscript.systems import (
    CONDITIONS,
    ENSEMBLES,
    NEED_A_GRAPH,
    PUBLISHED,
    SYSTEMS,
)
from kbcomplete.settings import checked_seeds
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import select_names

_STUDY_SEEDS = range(5)
#: The knowledge study compares these pairs: a system with facts, and one with fewer or none.
_COMPARED = [
    ("conceptnet", "no-graph"),
    ("conceptnet-mined", "no-graph"),
    ("conceptnet-mined", "conceptnet"),
    ("encoder-knowledge", "encoder-lr"),
]


@dataclass(frozen=True)
class SystemResult:
    """One system's accuracy in percent, as a mean over the seeds, beside the paper's.

    An ensemble's accuracy on dev is cross-validated.
    """

    system: str
    dev: float
    test: float
    #: The 95% interval on test.
    low: float
    high: float
    paper_dev: float | None
    paper_test: float | None


@dataclass(frozen=True)
class McscriptReport:
    """The tables that `reproduce_mcscript` returns."""

    systems: list[SystemResult]
    #: Table 1, for the system that is best on dev.
    types: list[TypeResult]
    #: Tables 2 and 3, if the regression was run.
    counts: list[Influence]
    words: list[Influence]
    knowledge: list[KnowledgeGain]


def reproduce_mcscript(
    graph: Graph,
    data: StrPath,
    *,
    systems: Sequence[str] = (),
    quick: bool = False,
    seeds: Sequence[int] = (0,),
    twitter_vectors: StrPath | None = None,
    news_vectors: StrPath | None = None,
    encoder: StrPath | None = None,
    device: str = "auto",
) -> McscriptReport:
    """Train and test `systems`, by default all, on the MCScript files in the folder `data`."""
    seeds, names = checked_seeds(seeds), _runnable(graph, systems, quick)
    sources = {
        "nn-t": str(twitter_vectors or SMALL_ENCODER),
        "nn-gn": str(news_vectors or LARGE_ENCODER),
        "encoder": str(encoder or (SMALL_ENCODER if quick else READING_ENCODER)),
    }
    experiments = Experiments(graph, data, sources, quick, device)
    if quick:
        log.info("A quick run shows that all works. Its figures are no match for the paper's.")
    rows, on_dev, on_test = [], {}, {}
    for name in names:
        runs = (
            [
                experiments.condition_scores(name, seed)
                for seed in _STUDY_SEEDS[: 2 if quick else None]
            ]
            if name in CONDITIONS
            else [experiments.scores(name, seed) for seed in seeds]
        )
        on_dev[name], on_test[name] = (
            np.mean([are_right(run[part], questions) for run in runs], axis=0)
            for part, questions in (("dev", experiments.dev), ("test", experiments.test))
        )
        dev, test = (100 * float(right[name].mean()) for right in (on_dev, on_test))
        low, high = interval(on_test[name], experiments.test)
        rows.append(SystemResult(name, dev, test, low, high, *PUBLISHED.get(name, (None, None))))

    best = max(rows, key=lambda row: row.dev).system
    has_regression = any("lr" in (name, *ENSEMBLES.get(name, ((),))[0]) for name in names)
    counts, words = influence_tables(experiments.regression) if has_regression else ([], [])
    knowledge = [
        row
        for system, against in _COMPARED
        if {system, against} <= on_test.keys()
        for row in gains(system, against, on_test[system], on_test[against], experiments.test)
    ]
    return McscriptReport(
        rows, type_table(experiments.dev, best, on_dev[best]), counts, words, knowledge
    )


def _runnable(graph: Graph, named: Sequence[str], quick: bool) -> list[str]:
    """Return the systems to run: those `named`, or by default all that can run on `graph`."""
    names = select_names(SYSTEMS, named, "system")
    if named:
        if set(names).intersection(NEED_A_GRAPH):
            require_loaded(graph)
        return names
    if not is_loaded(graph):
        log.info("No graph is loaded, so these are left out: %s.", ", ".join(NEED_A_GRAPH))
        return [name for name in names if name not in NEED_A_GRAPH]
    # A quick run skips the mined condition, because mining may have to train a model first.
    return [name for name in names if not quick or name != CONDITIONS[-1]]
