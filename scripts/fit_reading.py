"""Fit the weights that give a stated triple its chance, and the quick judge's probe for statements.

    python scripts/fit_reading.py WORK_FOLDER activitynet.jsonl.gz vist.jsonl.gz youcook2.jsonl.gz

KBC_HOME holds the loaded graph and a model. The script reads the corpora and
reading/general-statements.txt, and learns from the triples that reading/triples.tsv labels and the
passages that reading/passages.tsv labels. Parses and hidden states are kept in WORK_FOLDER, so it
resumes. It prints each regression's cross-validated accuracy.
"""

import csv
import hashlib
import json
import logging
import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fit_judge import DEPTHS, signs, states_of
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

import kbcomplete
from kbcomplete.embeddings.encoder_names import PINNED, QUICK_JUDGE
from kbcomplete.evaluation.metrics import auc, calibration_error
from kbcomplete.facts import Triple
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_corpus
from kbcomplete.judge.judge import open_judge, wording_digest
from kbcomplete.judge.probe import SHIPPED_PROBES, STATEMENT_PROBE, Example, Probe, fit_probe
from kbcomplete.mining import statement_odds
from kbcomplete.mining.mine import mining_context
from kbcomplete.mining.pipeline import SCORING_STAGES, STATEMENT_FILTERS, apply
from kbcomplete.mining.stages.diversify import drop_repeats
from kbcomplete.mining.stages.propose import stated_triples
from kbcomplete.reading.shard_reading import Occurrence
from kbcomplete.reading.statements import Statement
from kbcomplete.settings import ModelSettings, Selection
from kbcomplete.util.arrays import Array

LABELS = Path(__file__).with_name("reading")
#: The inverse strength of the regressions' penalty.
LENIENCY = 0.5
#: The default judge is slow, so it reads only the general statements and this many of the others:
#: a sample of those whose screened chance is not hopeless.
JUDGED, HOPELESS = 2400, 0.4
GENERAL_STATEMENTS = LABELS / "general-statements.txt"
#: About half of that file's false triples were written to be false, as real text seldom is.
WEIGHT_OF_FALSE_ONES = 0.5


class Labelled(NamedTuple):
    statement: Statement
    score: float
    #: From 0 for false to 3 for clearly true. A true triple that tells nothing has 1.
    grade: int
    weight: float = 1


def rows_of(name: str) -> list[list[str]]:
    with (LABELS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader((line for line in file if not line.startswith("#")), delimiter="\t"))


def fingerprint(text: str) -> str:
    """Name a passage without quoting its corpus."""
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def parsed(graph: kbcomplete.Graph, file: Path, work: Path) -> ModelInputs:
    """Return the inputs with this corpus, which is parsed only once."""
    kept = work / f"{file.name}.pickle"
    inputs = with_corpus(
        graph_inputs(graph, ModelSettings()), kbcomplete.Corpus(file), parses=not kept.exists()
    )
    if not kept.exists():
        kept.write_bytes(pickle.dumps(inputs.text.findings))
    return replace(inputs, text=replace(inputs.text, findings=pickle.loads(kept.read_bytes())))


def labelled_in(inputs: ModelInputs, grades: dict[Triple, int]) -> Iterator[Labelled]:
    """Yield the labelled statements of a corpus that a mine would go on to judge."""

    def choose(statements: list[Statement], *_: object) -> list[Statement]:
        return [one for one in statements if one.triple in grades]

    context = mining_context(inputs, Selection(None, None, (), False), None, choose)
    table = apply(
        [*STATEMENT_FILTERS, drop_repeats, *SCORING_STAGES], stated_triples(context), context
    )
    for row, score in zip(table["statement"].tolist(), table["score"].tolist(), strict=True):
        statement = context.reading.statements[row]
        grade = grades[statement.triple]
        is_written = inputs.corpus.source_names == [GENERAL_STATEMENTS.name]
        yield Labelled(
            statement, score, grade, WEIGHT_OF_FALSE_ONES if is_written and grade < 2 else 1
        )


def passages_in(
    inputs: ModelInputs, labelled: list[Labelled], verdicts: dict[tuple[str, ...], bool]
) -> Iterator[tuple[Occurrence, Triple, bool]]:
    """Yield the labelled places at which a corpus states those triples."""
    wanted = {Triple(*key[:3]) for key in verdicts}
    for (triple, occurrences, _), *_ in labelled:
        for one in occurrences if triple in wanted else ():
            key = (*triple, fingerprint(inputs.corpus.quote(one.passage)[0]))
            if key in verdicts:
                yield one, triple, verdicts[key]


def regression(
    name: str, rows: list[dict[str, float]], true: Array, heads: list[str], importance: Array
) -> tuple[dict[str, float], Array]:
    """Return a logistic regression's weights by name, and its cross-validated log odds."""
    columns, model = DictVectorizer(sparse=False), LogisticRegression(C=LENIENCY, max_iter=5000)
    matrix = columns.fit_transform([{key: float(one) for key, one in row.items()} for row in rows])
    log_odds = np.empty(len(true))
    for learned, tested in GroupKFold(5).split(matrix, true, heads):
        model.fit(matrix[learned], true[learned], importance[learned])
        log_odds[tested] = model.decision_function(matrix[tested])
    chances = expit(log_odds)
    figures = (auc(chances, true), calibration_error(chances, true), true[chances >= 0.8].mean())
    print(name, len(true), *(f"{one:.3f}" for one in figures), (chances >= 0.8).sum(), sep="\t")
    model.fit(matrix, true, importance)
    weights = dict(zip(columns.feature_names_, model.coef_[0].tolist(), strict=True))
    weights["constant"] += float(model.intercept_[0])
    return {key: round(one, 3) for key, one in weights.items() if abs(one) >= 0.001}, log_odds


def quick_opinions(labelled: list[Labelled], work: Path) -> dict[str, Array]:
    """Fit and store the probe. Return its out-of-fold verdicts, and the quick judge's usual ones.

    The rows must be sorted by head, which keeps a head's triples in one fold.
    """
    examples = [Example(one.statement.triple, one.grade, one.score) for one in labelled]
    states, targets = states_of(examples, QUICK_JUDGE, work), [one.target for one in examples]
    probe, held_out = fit_probe(DEPTHS[QUICK_JUDGE], states, np.array(targets))
    probe.save(STATEMENT_PROBE, wording_digest())
    usual = Probe.load(SHIPPED_PROBES[PINNED[QUICK_JUDGE]])(states).numpy()
    return {"screening": held_out * signs(examples), "verdict": usual * signs(examples)}


def fit(labelled: list[Labelled], inputs: ModelInputs, work: Path) -> dict[str, dict[str, float]]:
    """Fit a regression for each set of opinions that a mine can have."""
    statements = [one.statement for one in labelled]
    true = np.array([one.grade >= 2 for one in labelled])
    opinions = {"score": np.array([one.score for one in labelled])} | quick_opinions(labelled, work)
    weights, log_odds = {}, {}

    def add(name: str, features: list[dict[str, float]], rows: Array) -> None:
        heads = [statements[row].triple.head for row in rows]
        importance = np.array([labelled[row].weight for row in rows])
        weights[name], log_odds[name] = regression(name, features, true[rows], heads, importance)

    # The weights for a verdict without a screening serve the judges that users choose.
    for names in ([], ["score"], ["score", "screening"], ["score", "verdict"]):
        features = statement_odds.features(statements, {one: opinions[one] for one in names})
        add(" ".join(["text", *names]), features, np.arange(len(labelled)))

    unscreened, screened = log_odds["text score"], log_odds["text score screening"]
    is_general = np.array([one.is_general for one in statements])
    hopeful = np.flatnonzero(~is_general & (expit(screened) >= HOPELESS))
    sampled = sorted(hopeful, key=lambda row: statements[row].triple.key)[:JUDGED]
    rows = np.r_[np.flatnonzero(is_general), sampled]
    chosen, judge = [statements[row] for row in rows], open_judge(None, inputs.device)
    verdicts = np.array(judge.verdicts([one.triple for one in chosen], inputs.relations))
    features = statement_odds.judged_features(chosen, unscreened[rows], screened[rows], verdicts)
    add(statement_odds.JUDGED, features, rows)
    return weights


def main(work: Path, files: list[Path]) -> None:
    work.mkdir(exist_ok=True)
    grades = {
        Triple(*triple): int(grade.replace("t", "1")) for *triple, grade in rows_of("triples.tsv")
    }
    supports = {tuple(key): label == "1" for *key, label in rows_of("passages.tsv")}
    labelled, passages = [], []
    with kbcomplete.connect() as graph:
        for file in [*files, GENERAL_STATEMENTS]:
            inputs = parsed(graph, file, work)
            labelled += (found := list(labelled_in(inputs, grades)))
            passages += passages_in(inputs, found, supports)
    labelled.sort(key=lambda one: one.statement.triple)
    print("weights", "rows", "auc", "ece", "true from 0.8", "rows from 0.8", sep="\t")
    weights = fit(labelled, inputs, work)
    occurrences, triples, supported = zip(*passages, strict=True)
    features = list(map(statement_odds.passage_features, occurrences))
    heads = [one.head for one in triples]
    weights[statement_odds.SUPPORTING], _ = regression(
        "passages", features, np.array(supported), heads, np.ones(len(heads))
    )
    statement_odds.WEIGHTS_FILE.write_text(json.dumps(weights, indent=0, sort_keys=True) + "\n")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Path(sys.argv[1]), list(map(Path, sys.argv[2:])))
