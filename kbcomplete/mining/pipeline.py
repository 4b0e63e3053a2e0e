"""Mining: link, train if need be, score, choose, write."""

import hashlib
import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import msgspec
import numpy as np

from kbcomplete.facts import Candidate, relation_names
from kbcomplete.graph.candidates import candidate_statuses, write_candidates
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.filters import OneFactAPair, worth_scoring
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.model_store import StoredModel
from kbcomplete.mining.models import Workbench
from kbcomplete.mining.output import output_file, write_jsonl
from kbcomplete.mining.pairs import Pairs
from kbcomplete.mining.ranking import as_triples, rank
from kbcomplete.mining.scoring import score_pairs
from kbcomplete.mining.settings import (
    DEFAULT_MIN_CONFIDENCE,
    DEFAULT_TOP,
    ModelSettings,
    Selection,
)
from kbcomplete.model.scorer import FactScorer
from kbcomplete.places import StrPath
from kbcomplete.progress import log
from kbcomplete.text.corpus import CorpusSource, as_corpus
from kbcomplete.text.evidence import evidence


@dataclass(frozen=True)
class MiningResult:
    #: Best first, whether new or pending from an earlier run.
    candidates: list[Candidate]
    #: How many of them the graph gained: none in a dry run.
    added: int
    model: StoredModel
    #: Whether the model was trained for this run.
    trained: bool
    documents: int
    sentences: int
    pairs: int


def mine(
    graph: Graph,
    corpus: CorpusSource,
    *,
    top: int = DEFAULT_TOP,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    relations: Sequence[str] = (),
    unfiltered: bool = False,
    dry_run: bool = False,
    output: StrPath | None = None,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    device: str = "auto",
) -> MiningResult:
    """Propose the facts that `corpus` suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits. `unfiltered` gives the raw ranking of all but known and
    decided facts. `dry_run` leaves the graph alone, and `output` names a JSON Lines file.
    """
    settings = ModelSettings(hops, neighbours, seed)
    selection = Selection(top, min_confidence, relation_names(relations), unfiltered)
    corpus = as_corpus(corpus)
    file = None if output is None else output_file(output, corpus)
    bench = Workbench(graph, corpus, settings, device)
    known = KnownFacts(graph, bench.text.concepts)
    model, network, trained = bench.model(known)
    candidates = _propose(bench, network, known, selection, uses_text=model.card.uses_text)
    if file:
        write_jsonl(file, candidates)
    added = 0
    if not dry_run:
        log.info("Writing %s candidates to %s.", f"{len(candidates):,}", graph.description)
        about = {"corpus": corpus.digest, "model": model.folder.name}
        run = about | asdict(settings) | asdict(selection)
        run_id = hashlib.sha256(msgspec.json.encode(run)).hexdigest()[:12]
        added = write_candidates(graph, candidates, run_id, run | {"files": corpus.source_names})
    pairs = len(bench.text.counted.keys)
    return MiningResult(
        candidates, added, model, trained, len(corpus), corpus.sentence_count, pairs
    )


def _propose(
    bench: Workbench,
    network: FactScorer,
    known: KnownFacts,
    selection: Selection,
    *,
    uses_text: bool,
) -> list[Candidate]:
    counted = bench.text.counted
    names = {concept: bench.text.linker.names[concept] for concept in counted.concepts}
    statuses = candidate_statuses(bench.graph)
    if selection.unfiltered:
        rows, keep = np.arange(len(counted.keys)), selection.top + len(statuses)
    else:
        rows, keep = np.flatnonzero(worth_scoring(counted.keys, names, known)), len(counted.keys)
    pairs = (Pairs.from_corpus(counted) if uses_text else Pairs.without_text(counted.keys))[rows]

    ranked = rank(score_pairs(bench, network, pairs), pairs.keys, known, selection, keep)
    one_a_pair = None if selection.unfiltered else OneFactAPair(statuses)
    undecided = (
        (triple, confidence, rows[pair])
        for triple, confidence, pair in as_triples(ranked, pairs.keys, names)
        if statuses.get(triple, "pending") == "pending"
        and (one_a_pair is None or one_a_pair.admits(triple))
    )
    chosen = list(itertools.islice(undecided, selection.top))

    distinct, places = np.unique(np.array([row for *_, row in chosen], int), return_inverse=True)
    texts = evidence(bench.text.corpus, counted.meetings[distinct])
    support = counted.counts[distinct].sum(axis=1).tolist()
    return [
        Candidate(triple.key, *triple, confidence, "pending", support[place], texts[place])
        for (triple, confidence, _), place in zip(chosen, places.tolist(), strict=True)
    ]
