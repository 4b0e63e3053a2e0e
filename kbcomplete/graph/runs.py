"""Record, list and withdraw mining runs, and write their candidates to the graph."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import msgspec
from neo4j.exceptions import ConstraintError

from kbcomplete.errors import InputError, ServerError
from kbcomplete.facts import EvidenceSource, Triple, concept_uri
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_up_to_date
from kbcomplete.server.managed import write_lock
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches, prefetch

#: A candidate keeps at most this many evidence texts, over all runs.
MOST_EVIDENCE = 6


@dataclass(frozen=True)
class Run:
    """A mining run, with the number of its candidates that have each status."""

    id: str
    started: str
    model: str
    pending: int
    accepted: int
    rejected: int
    files: list[str]


class Edge(NamedTuple):
    """The values to write to a pending candidate's edge.

    `evidence` is added to the stored evidence. If `paths` is None, the stored paths are kept.
    """

    triple: Triple
    confidence: float
    score: float
    scored_on: int
    support: int
    corpora: list[str]
    evidence: list[str]
    paths: list[str] | None
    #: NaN if no judge has read the triple.
    verdict: float = math.nan
    #: The chance of being true that it has as a statement, or NaN if it is inferred.
    stated_estimate: float = math.nan
    #: The source of each text in `evidence`.
    sources: Sequence[EvidenceSource] = ()


def list_runs(graph: Graph) -> list[Run]:
    """List the mining runs, newest first."""
    require_up_to_date(graph)
    return [Run(*row) for row in graph.read(cypher("candidates/runs"))]


def run_named(graph: Graph, name: str) -> str:
    """Return the id of the one run that starts with `name`. `last` means the newest run."""
    ids = [row["id"] for row in graph.read(cypher("candidates/run_ids"))]
    fitting = ids[:1] if name == "last" else [one for one in ids if name and one.startswith(name)]
    if len(fitting) != 1:
        problem = "Several runs begin with" if fitting else "There is no run"
        raise InputError(f"{problem} {name!r}. `kbc runs` lists them.")
    return str(fitting[0])


def withdraw(graph: Graph, run: str) -> int:
    """Remove the pending candidates that only this run proposed, and return their number."""
    require_up_to_date(graph)
    with write_lock(graph.home):
        return int(
            graph.write(cypher("candidates/withdraw"), run=run_named(graph, run))[0]["withdrawn"]
        )


def record_run(
    graph: Graph, run: str, about: Mapping[str, object], corpus: str = "", documents: bytes = b""
) -> None:
    """Record a run with the properties `about`, and any corpus with the hashes of its documents."""
    graph.write(cypher("candidates/record_run"), id=run, properties=about)
    if corpus:
        graph.write(cypher("candidates/record_corpus"), id=corpus, documents=documents)


def corpus_documents(graph: Graph, corpora: Iterable[str]) -> dict[str, bytes]:
    """Return the documents of each corpus by its id, as concatenated hashes of 8 bytes each."""
    return dict(map(tuple, graph.read(cypher("candidates/corpus_documents"), ids=list(corpora))))


def propose_concepts(graph: Graph, names: Iterable[str]) -> None:
    """Add each of these concepts that the graph lacks, with the label `Proposed`."""
    for batch in batches(sorted(set(names))):
        uris = list(map(concept_uri, batch))
        graph.write(cypher("concepts/propose_concepts"), uris=uris, names=batch)


def write_edges(
    graph: Graph,
    edges: Sequence[Edge],
    run: str,
    *,
    are_new: bool,
    proposes: bool = True,
    basis: str | None = None,
) -> None:
    """Create a run's candidates if they `are_new`, or else update them. No decision is changed.

    If `proposes` is false, the run only adds its evidence and scores to other runs' candidates.
    A new candidate has the `basis`, which by default is stated if it has an estimate.
    """
    if not are_new:
        for columns in prefetch(map(_property_columns, batches(edges))):
            graph.write(
                cypher("candidates/update_candidates"),
                run=run,
                proposes=proposes,
                most_evidence=MOST_EVIDENCE,
                **columns,
            )
        return
    # The edges are sorted by head, so that each transaction touches fewer concepts.
    parts = batches(sorted(edges, key=lambda edge: edge.triple.head))
    for columns in prefetch(_property_columns(part) | _triple_columns(part) for part in parts):
        create = partial(
            graph.write, cypher("candidates/create_candidates"), run=run, basis=basis, **columns
        )
        try:
            create(careful=False)
        except ServerError as error:
            # A key exists already if the write was retried, or if another command wrote it first.
            if not isinstance(error.__cause__, ConstraintError):
                raise
            create(careful=True)


def _property_columns(edges: Sequence[Edge]) -> dict[str, object]:
    """Return the edges' keys and properties as parallel lists, named as the queries expect."""
    triples, *columns, verdicts, estimates, sources = zip(*edges, strict=True)
    names = ("confidences", "scores", "scored_on", "supports", "corpora", "evidence", "paths")
    return {
        "keys": [triple.key for triple in triples],
        "verdicts": [None if math.isnan(verdict) else verdict for verdict in verdicts],
        "stated_estimates": [None if math.isnan(one) else one for one in estimates],
        # A property holds no maps, so each source is a JSON object.
        "sources": [[msgspec.json.encode(one).decode() for one in its] for its in sources],
        **dict(zip(names, columns, strict=True)),
    }


def _triple_columns(edges: Sequence[Edge]) -> dict[str, object]:
    """Return the triples as query parameters, with heads and tails as indices into `ends`."""
    heads, relations, tails = zip(*(edge.triple for edge in edges), strict=True)
    indices = {name: index for index, name in enumerate(dict.fromkeys(heads + tails))}
    return {
        "ends": list(map(concept_uri, indices)),
        "heads": [indices[name] for name in heads],
        "tails": [indices[name] for name in tails],
        "relations": relations,
    }
