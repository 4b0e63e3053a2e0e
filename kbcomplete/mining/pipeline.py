"""Mining: link, train if need be, score, choose, write."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import msgspec

from kbcomplete.facts import Candidate, relation_names
from kbcomplete.files import write_jsonl
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_unchanged, unchanged
from kbcomplete.mining.findings import Findings, find_facts
from kbcomplete.mining.known import KnownFacts
from kbcomplete.mining.model_store import StoredModel
from kbcomplete.mining.models import model_for
from kbcomplete.mining.settings import DEFAULT_TOP, ModelSettings, Selection
from kbcomplete.mining.support import Support
from kbcomplete.mining.workbench import Workbench
from kbcomplete.mining.write_back import write_back
from kbcomplete.outputs import Output
from kbcomplete.places import StrPath
from kbcomplete.server.managed import writing_turn
from kbcomplete.text.corpus import CorpusSource, as_corpus


@dataclass(frozen=True)
class MiningResult:
    #: Best first, whether new or pending from an earlier run, with this corpus's evidence alone.
    candidates: list[Candidate]
    #: How many of them the graph gained: none in a dry run.
    added: int
    model: StoredModel
    #: Whether the model was trained for this run.
    trained: bool
    documents: int
    sentences: int
    pairs: int
    #: The run's id in the graph: None in a dry run.
    run: str | None


def mine(
    graph: Graph,
    corpus: CorpusSource,
    *,
    top: int = DEFAULT_TOP,
    min_confidence: float | None = None,
    relations: Sequence[str] | None = None,
    unfiltered: bool = False,
    new_concepts: bool = True,
    dry_run: bool = False,
    output: StrPath | None = None,
    force: bool = False,
    model: str = ModelSettings.network,
    hops: int = ModelSettings.hops,
    neighbours: int = ModelSettings.neighbours,
    seed: int = ModelSettings.seed,
    vectors: StrPath | None = None,
    device: str = "auto",
    scheduler: str | None = None,
) -> MiningResult:
    """Propose the facts that `corpus` suggests and `graph` lacks, as CANDIDATE edges.

    Trains first if no stored model fits. `unfiltered` gives the raw ranking of all but known and
    decided facts. `dry_run` leaves the graph alone, and `output` names a JSON Lines file,
    which `force` lets replace a file that this call did not write.
    With `new_concepts`, phrases that recur in the corpus are proposed though the graph lacks them.
    `scheduler` is the address of a Dask scheduler, whose workers then link and count the corpus.
    """
    settings = ModelSettings.of(hops, neighbours, seed, vectors, model)
    named = relation_names(relations or ())
    selection = Selection(top, min_confidence, named, unfiltered, new_concepts)
    corpus = as_corpus(corpus)
    file = None if output is None else Output(output, "mine", force=force, inputs=corpus.files)
    bench = Workbench(graph, corpus, settings, device, scheduler, records_edits=not dry_run)
    assert bench.text
    with unchanged(graph, bench.state):
        known = KnownFacts.among(graph, bench.concepts)
        scorer = model_for(bench, needs_text=bench.text.can_teach(known))
        support = Support(bench.text)
        findings = find_facts(bench, scorer, known, selection, support)
    candidates = _as_candidates(findings)
    if file:
        with file.writing() as draft:
            write_jsonl(draft, candidates)
    added, run_id = 0, None
    if not dry_run:
        graph.announce(f"Writing {len(candidates):,} candidates to")
        about = {"corpus": corpus.digest, "model": scorer.stored.folder.name}
        run = about | asdict(settings) | {"vectors": bench.table.identity} | asdict(selection)
        run_id = hashlib.sha256(msgspec.json.encode(run)).hexdigest()[:12]
        run["files"] = corpus.source_names
        with writing_turn(graph.home):
            require_unchanged(graph, bench.state)
            added = write_back(graph, findings, support, run_id, run)
    sizes = (len(corpus), corpus.sentence_count, len(bench.text.counted.keys))
    return MiningResult(candidates, added, scorer.stored, scorer.trained, *sizes, run_id)


def _as_candidates(findings: Findings) -> list[Candidate]:
    return [
        Candidate(
            one.triple.key,
            *one.triple,
            confidence,
            "pending",
            one.support,
            one.evidence,
            one.paths,
            [end for end in (one.triple.head, one.triple.tail) if end in findings.new_concepts],
        )
        for one, confidence in zip(findings.proposed, findings.confidences, strict=True)
    ]
