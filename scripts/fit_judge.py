"""Fit the shipped judges' probes and their combination with the graph model, and test them.

    python scripts/fit_judge.py WORK_FOLDER judged/*.tsv

The files hold triples that people judged, as `kbc evaluate --judged` reads them, and KBC_HOME holds
the loaded graph. A hash splits each file in two. One half is learned from, together with the
examples in kbcomplete/judge/examples.tsv. Rows of the other half are written to
WORK_FOLDER/held-out, and are measured with parameters that have seen no row of their file. Hidden
states are kept in WORK_FOLDER, so the script resumes.
"""

import base64
import csv
import hashlib
import itertools
import json
import logging
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

import kbcomplete
from kbcomplete.corpus.triple_tables import read_triples
from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE, PINNED, QUICK_JUDGE
from kbcomplete.evaluation.metrics import auc, calibration_error
from kbcomplete.facts import Triple
from kbcomplete.judge import statements
from kbcomplete.judge.combination import ASKED, MINED, SCREENED, SHARED, WEIGHTS_FILE, terms
from kbcomplete.judge.judge import wording_digest
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.judge.probe import SHIPPED_PROBES, Example, Probe, fit_probe, labelled_examples
from kbcomplete.judge.verdict_cache import cached_answers
from kbcomplete.model.device import use_device
from kbcomplete.util.arrays import Array

#: The number of layers that each model runs. Deeper ones were no better, and cost more.
DEPTHS = {DEFAULT_JUDGE: 18, QUICK_JUDGE: 20}
#: From each file, up to this many true rows and as many false ones are learned from.
ROWS_LEARNED = 300
#: A file's test takes rows until it has this many of its rarer label, or the half runs out.
RARER_ROWS_TESTED = 200
#: A person's verdict counts this many times as much as a model's label.
HUMAN_WEIGHT = 2.0
#: How far a relation's own weights may stray from the shared ones, for each of `terms`.
RELATION_SPREADS = np.array([0.4, 0.1, 0.05])


def position(triple: Triple) -> float:
    """Return a number from 0 to 1 that depends only on the triple."""
    return int(hashlib.md5("|".join(triple).encode()).hexdigest()[:8], 16) / 2**32


def split(graph: kbcomplete.Graph, file: Path) -> tuple[list[Example], list[Example]]:
    """Return the rows of a file to learn from and to test on, with scores. None is a known fact."""
    rows = sorted(read_triples(file), key=lambda row: position(row.triple))
    scored = kbcomplete.score(graph, [row.triple for row in rows], judge="none")
    new = [
        Example(row.triple, 3 * int(row.cells["label"]), one.score)
        for row, one in zip(rows, scored, strict=True)
        if not one.known
    ]
    first = [one for one in new if position(one.triple) < 0.5]
    by_label = [[one for one in first if one.is_true == label] for label in (True, False)]
    second = new[len(first) :]
    true_so_far = np.cumsum([one.is_true for one in second])
    rarer_so_far = np.minimum(true_so_far, np.arange(1, len(second) + 1) - true_so_far)
    tested = second[: np.searchsorted(rarer_so_far, RARER_ROWS_TESTED) + 1]
    return [one for side in by_label for one in side[:ROWS_LEARNED]], tested


def states_of(examples: Sequence[Example], judge: str, work: Path) -> torch.Tensor:
    """Return [examples, features]: the hidden states that the probe reads."""

    def compute(texts: list[str]) -> Iterator[dict[str, str]]:
        model = LanguageModel(ModelFiles(judge), use_device("auto"))
        for rows, states in model.states(statements.PROMPT, model.encode(texts), [DEPTHS[judge]]):
            packed = (base64.b64encode(one.tobytes()).decode() for one in states.half().numpy())
            yield {texts[row]: one for row, one in zip(rows, packed, strict=True)}

    texts = [statements.claim(one.triple).text for one in examples]
    found = cached_answers(work / f"{Path(judge).name}.sqlite", texts, compute)
    rows = [np.frombuffer(base64.b64decode(found[text]), np.float16) for text in texts]
    return torch.from_numpy(np.stack(rows)).float()


def signs(examples: Sequence[Example]) -> Array:
    return np.array([statements.claim(one.triple).sign for one in examples])


def labels(examples: Sequence[Example]) -> Array:
    return np.array([one.is_true for one in examples])


def terms_of(examples: Sequence[Example], verdicts: Array) -> Array:
    return terms(verdicts, np.array([one.score for one in examples]))


def mined_weights(examples: Sequence[Example], verdicts: Array) -> dict[str, list[float]]:
    """Fit the weights of `terms` that all relations share, and each relation's additions."""
    shared, relations = terms_of(examples, verdicts), [one.triple.relation for one in examples]
    names = sorted(set(relations))
    # The regression has one penalty, so a column's scale sets how far its weight may go.
    scales = np.stack([np.full(3, 10.0), *[RELATION_SPREADS] * len(names)])
    own = [shared * (np.array(relations) == name)[:, None] for name in names]
    fitted = LogisticRegression(fit_intercept=False, max_iter=2000)
    fitted.fit(np.hstack([shared, *own]) * scales.ravel(), labels(examples))
    weights = (fitted.coef_.reshape(-1, 3) * scales).round(3).tolist()
    return dict(zip([SHARED, *names], weights, strict=True))


def asked_weights(files: list[list[Example]], verdicts: Array) -> dict[str, list[float]]:
    """Fit shared weights only, as those of a relation would learn the habits of one file.

    Scores run far lower in some files than in others, which would hide what a score says within a
    file. So the two models are weighed with an offset for each file, and the sum is calibrated.
    """
    examples = [one for file in files for one in file]
    opinions, true = terms_of(examples, verdicts)[:, 1:], labels(examples)
    offsets = np.repeat(np.eye(len(files)), list(map(len, files)), axis=0)
    within = LogisticRegression(C=100, max_iter=2000).fit(np.hstack([opinions, offsets]), true)
    balance = within.coef_[0, :2]
    across = LogisticRegression(C=100).fit(opinions @ balance[:, None], true)
    return {SHARED: np.r_[across.intercept_, across.coef_[0] * balance].round(3).tolist()}


def fit(
    files: list[list[Example]], judge: str, work: Path
) -> tuple[Probe, dict[str, dict[str, list[float]]]]:
    """Fit the probe, and then both combinations on its out-of-fold verdicts."""
    own = labelled_examples()
    examples = own + [one for file in files for one in file]
    targets = np.array([one.target for one in examples])
    importance = np.where(np.arange(len(examples)) < len(own), 1, HUMAN_WEIGHT)
    probe, verdicts = fit_probe(
        DEPTHS[judge], states_of(examples, judge, work), targets, importance
    )
    verdicts *= signs(examples)
    mined = [row for row, one in enumerate(own) if one.score is not None]
    return probe, {
        ASKED: asked_weights(files, verdicts[len(own) :]),
        MINED: mined_weights([own[row] for row in mined], verdicts[mined]),
    }


def main(work: Path, files: list[Path]) -> None:
    with kbcomplete.connect() as graph:
        halves = {file.name: split(graph, file) for file in files}
    (work / "held-out").mkdir(parents=True, exist_ok=True)
    for name, (_, tested) in halves.items():
        with (work / "held-out" / name).open("w", encoding="utf-8", newline="") as file:
            rows = [(*one.triple, int(one.is_true)) for one in tested]
            csv.writer(file, delimiter="\t").writerows([(*Triple._fields, "label"), *rows])

    weights = {}
    for judge in DEPTHS:
        probe, weights[judge] = fit([learned for learned, _ in halves.values()], judge, work)
        probe.save(SHIPPED_PROBES[PINNED[judge]], wording_digest())
    shipped = weights[DEFAULT_JUDGE] | {SCREENED: weights[QUICK_JUDGE][MINED]}
    WEIGHTS_FILE.write_text(json.dumps(shipped).replace("], ", "],\n ") + "\n")

    print("judge", "file", "triples", "auc", "judge_auc", "ece", sep="\t", flush=True)
    for judge, (name, (_, tested)) in itertools.product(DEPTHS, halves.items()):
        others = [learned for other, (learned, _) in halves.items() if other != name]
        probe, without_it = fit(others, judge, work)
        verdicts = signs(tested) * probe(states_of(tested, judge, work)).numpy()
        chances = 1 / (1 + np.exp(-terms_of(tested, verdicts) @ without_it[ASKED][SHARED]))
        true = labels(tested)
        figures = (auc(chances, true), auc(verdicts, true), calibration_error(chances, true))
        print(judge, name, len(tested), *(f"{one:.3f}" for one in figures), sep="\t", flush=True)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
