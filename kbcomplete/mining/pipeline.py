"""Mining: link, train if need be, score, choose, write."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import msgspec
import numpy as np

from kbcomplete.facts import Candidate, relation_names
from kbcomplete.graph.candidates import candidate_statuses, write_candidates
from kbcomplete.graph.concepts import proposed_concepts
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.filters import worth_scoring
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.model_store import StoredModel
from kbcomplete.mining.models import Model, model_for
from kbcomplete.mining.output import output_file, write_jsonl
from kbcomplete.mining.paths import best_paths
from kbcomplete.mining.ranking import choose
from kbcomplete.mining.scoring import score_pairs
from kbcomplete.mining.settings import (
    DEFAULT_TOP,
    ModelSettings,
    Selection,
)
from kbcomplete.mining.workbench import Workbench
from kbcomplete.places import StrPath
from kbcomplete.progress import log
from kbcomplete.text.corpus import CorpusSource, as_corpus
from kbcomplete.text.evidence import Evidence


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
    min_confidence: float | None = None,
    relations: Sequence[str] = (),
    unfiltered: bool = False,
    new_concepts: bool = True,
    dry_run: bool = False,
    output: StrPath | None = None,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    vectors: StrPath | None = None,
    device: str = "auto",
) -> MiningResult:
    """Propose the facts that `corpus` suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits. `unfiltered` gives the raw ranking of all but known and
    decided facts. `dry_run` leaves the graph alone, and `output` names a JSON Lines file.
    With `new_concepts`, phrases that recur in the corpus are proposed though the graph lacks them.
    """
    settings = ModelSettings.of(hops, neighbours, seed, vectors)
    selection = Selection(top, min_confidence, relation_names(relations), unfiltered, new_concepts)
    corpus = as_corpus(corpus)
    file = None if output is None else output_file(output, corpus)
    bench = Workbench(graph, corpus, settings, device)
    assert bench.text
    known = KnownFacts.among(graph, bench.concepts)
    model = model_for(bench, needs_text=bench.text.can_teach(known))
    candidates = _propose(bench, model, known, selection)
    if file:
        write_jsonl(file, candidates)
    added = 0
    if not dry_run:
        log.info("Writing %s candidates to %s.", f"{len(candidates):,}", graph.description)
        about = {"corpus": corpus.digest, "model": model.stored.folder.name}
        run = about | asdict(settings) | {"vectors": bench.table.identity} | asdict(selection)
        run_id = hashlib.sha256(msgspec.json.encode(run)).hexdigest()[:12]
        added = write_candidates(graph, candidates, run_id, run | {"files": corpus.source_names})
    pairs = len(bench.text.counted.keys)
    return MiningResult(
        candidates, added, model.stored, model.trained, len(corpus), corpus.sentence_count, pairs
    )


def _propose(
    bench: Workbench, model: Model, known: KnownFacts, selection: Selection
) -> list[Candidate]:
    assert bench.text
    counted, around = bench.text.counted, bench.surroundings(bench.concepts)
    proposed = {*bench.text.new_concepts.values(), *proposed_concepts(bench.graph)}
    wanted = np.ones(len(counted.keys), bool)
    if not selection.new_concepts:
        is_proposed = np.array([name in proposed for name in around.names])
        wanted &= ~is_proposed[around.places(counted.keys)].any(axis=1)
    if not selection.unfiltered:
        wanted &= worth_scoring(counted.keys, around, known)
    rows = np.flatnonzero(wanted)
    pairs = bench.pairs(model.stored.card.uses_text)[rows]

    scored = score_pairs(bench, model.network, around, pairs)
    statuses = candidate_statuses(bench.graph)
    chosen, triples = choose(scored, pairs.keys, around, known, selection, statuses)

    distinct, places = np.unique(rows[chosen["pair"]], return_inverse=True)
    evidence = Evidence(bench.text.corpus, counted.meetings[distinct])
    paths = best_paths(around, counted.keys[distinct])
    support = counted.counts[distinct].sum(axis=1).tolist()
    columns = (triples, chosen["confidence"].tolist(), places.tolist())
    return [
        Candidate(
            triple.key,
            *triple,
            confidence,
            "pending",
            support[place],
            evidence.of(place, triple.relation),
            paths[place],
            [end for end in (triple.head, triple.tail) if end in proposed],
        )
        for triple, confidence, place in zip(*columns, strict=True)
    ]
