"""Run the mining paper's experiments, and report our figures beside the published ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from kbcomplete.corpus.documents import CorpusSource, as_corpus
from kbcomplete.errors import InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST
from kbcomplete.reproduce.mining_paper.experiments import Experiments
from kbcomplete.reproduce.mining_paper.figures import PLOTS, write_figures
from kbcomplete.reproduce.mining_paper.listing import DATASET_FILES, describe, write_dataset
from kbcomplete.reproduce.mining_paper.scores import micro_scores
from kbcomplete.reproduce.mining_paper.systems import (
    NEGATIVE_SHARES,
    SPLITS,
    SYSTEMS,
    TRANSLATIONS,
    published,
)
from kbcomplete.settings import checked_seeds
from kbcomplete.util.folders import StrPath
from kbcomplete.util.outputs import outputs_in
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import select_names

_NAMED_AS_STORIES = re.compile("vist|stor[yi]", re.IGNORECASE)


@dataclass(frozen=True)
class PaperResult:
    """One system's scores on one part of a split, in percent, as means over the seeds."""

    system: str
    split: str
    part: str
    precision: float
    recall: float
    f1: float
    #: The standard deviation of F1 between seeds, if there are several.
    f1_spread: float | None
    paper_precision: float | None
    paper_recall: float | None
    paper_f1: float | None


def reproduce_mining(
    graph: Graph,
    corpus: CorpusSource,
    *,
    systems: Sequence[str] = (),
    splits: Sequence[str] = (),
    like: str | None = None,
    quick: bool = False,
    seeds: Sequence[int] = (0,),
    output: StrPath | None = None,
    force: bool = False,
    vectors: StrPath | None = None,
    device: str = "auto",
) -> list[PaperResult]:
    """Build the paper's data set from `corpus` and `graph`, and train and test `systems` on it.

    Empty `systems` or `splits` means all. `like` is `swag` or `story`: the published data set whose
    share of negatives and figures apply. `output` is a folder for the data set and the plots, and
    `force` lets them replace files there that this function did not write.
    """
    systems, splits = _runnable(systems), select_names(SPLITS, splits, "split")
    seeds, corpus = checked_seeds(seeds), as_corpus(corpus)
    is_story = any(map(_NAMED_AS_STORIES.search, corpus.source_names))
    (like,) = select_names(NEGATIVE_SHARES, like or ("story" if is_story else "swag"), "data set")
    names, files = [*DATASET_FILES, *PLOTS], {}
    if output is not None:
        files = outputs_in(output, names, "reproduce mining", force=force, inputs=corpus.files)
    source = None if vectors is None else str(vectors)
    experiments = Experiments(graph, corpus, like, quick, source, device)
    data = experiments.data
    log.info(describe(data, like, corpus.source_names))
    if quick:
        log.info("A quick run shows that all works. Its figures are no match for the paper's.")
    if files:
        write_dataset(files, data, corpus, like)
    rows = []
    for system in systems:
        for split in splits:
            parts, runs = data.parts(split), [experiments.labels(system, split, s) for s in seeds]
            for part in (DEV, TEST):
                scores = np.array(
                    [micro_scores(one[part], data.labels[parts[part]]) for one in runs]
                )
                spread = float(scores[:, 2].std(ddof=1)) if len(seeds) > 1 else None
                precision, recall, f1 = scores.mean(0).tolist()
                theirs = published(like, system, split, part)
                rows.append(
                    PaperResult(system, split, part, precision, recall, f1, spread, *theirs)
                )
    if files:
        write_figures(files, {(row.system, row.split, row.part): row.f1 for row in rows})
    return rows


def _runnable(named: Sequence[str]) -> list[str]:
    """Return the systems to run. Without PyKEEN, the default leaves out the translation models."""
    systems = select_names(SYSTEMS, named, "system")
    if TRANSLATIONS.keys().isdisjoint(systems) or find_spec("pykeen"):
        return systems
    lack = "TransE and its kin need PyKEEN: pip install 'kbcomplete[benchmarks]'."
    if named:
        raise InputError(lack)
    log.warning("%s They are left out.", lack)
    return [name for name in systems if name not in TRANSLATIONS]
