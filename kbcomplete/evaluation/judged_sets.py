"""Measures the confidence against triples that are labelled true or false."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from kbcomplete.corpus.triple_tables import TripleRow, TripleSource, read_triples, source_label
from kbcomplete.errors import InputError
from kbcomplete.evaluation.metrics import auc, calibration_error
from kbcomplete.features.inputs import graph_inputs
from kbcomplete.graph.connection import Graph
from kbcomplete.judge.judge import open_judge
from kbcomplete.mining.scoring import Opinions, opinions_on, warn_of_empty_cells
from kbcomplete.settings import ModelOptions, ModelSettings
from kbcomplete.util.arrays import Mask
from kbcomplete.util.folders import StrPath
from kbcomplete.util.plain_text import file_name

_LABELS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "accepted"), True),
    **dict.fromkeys(("0", "0.0", "-1", "false", "no", "n", "rejected"), False),
}


@dataclass(frozen=True)
class JudgedResult:
    """The figures for one labelled table. One that cannot be computed is None."""

    file: str
    #: The numbers of rows that were measured, of those that are true, and of known facts left out.
    triples: int
    true: int
    known: int
    #: The area under the ROC curve: of the confidence, of the graph model's score alone, and of the
    #: language model's verdict alone.
    auc: float | None
    graph_auc: float | None
    judge_auc: float | None
    #: The expected calibration error of the same three.
    ece: float | None
    graph_ece: float | None
    judge_ece: float | None


def evaluate_judged(
    graph: Graph,
    tables: StrPath | Sequence[TripleSource],
    *,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> list[JudgedResult]:
    """Measure each table of head, relation, tail and label, leaving out the facts that are known.

    `tables` is a path, or a list of what `score` takes. A label is 1 or 0, or true or false.
    """
    settings = ModelSettings.of(options)
    is_one = isinstance(tables, str | os.PathLike) or hasattr(tables, "to_dict")
    sources: list[TripleSource] = [tables] if is_one else list(tables)  # type: ignore[arg-type]
    names = list(map(source_label, sources))
    read = list(map(read_triples, sources))
    labels = [_labels(rows, name) for rows, name in zip(read, names, strict=True)]
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    judged_by, results = open_judge(judge, inputs.device), []
    for name, rows, is_true in zip(names, read, labels, strict=True):
        warn_of_empty_cells(rows, name)
        found = opinions_on([row.triple for row in rows], inputs, judged_by)
        results.append(_measured(file_name(name), found, is_true))
    return results


def _labels(rows: Sequence[TripleRow], name: str) -> Mask:
    for row in rows:
        if str(cell := row.cells.get("label")).strip().lower() not in _LABELS:
            problem = "it needs the column label" if cell is None else f"{cell!r:.60} is no label"
            raise InputError(f"{name}, {row.place}: {problem}. Write 1 for true and 0 for false.")
    return np.array([_LABELS[str(row.cells["label"]).strip().lower()] for row in rows], bool)


def _measured(name: str, found: Opinions, labels: Mask) -> JudgedResult:
    is_new = ~found.known
    alone = (1 + np.tanh(found.verdicts / 2)) / 2
    judged = is_new & ~np.isnan(alone)
    systems = [(found.confidences, is_new), (found.scores, is_new), (alone, judged)]
    aucs = [auc(chances[rows], labels[rows]) for chances, rows in systems]
    errors = [calibration_error(chances[rows], labels[rows]) for chances, rows in systems]
    counts = (int(rows.sum()) for rows in (is_new, is_new & labels, found.known))
    return JudgedResult(name, *counts, *aucs, *errors)
