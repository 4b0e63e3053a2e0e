"""Implements `score`, which gives a confidence to each of a user's own triples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np

from kbcomplete.corpus.readers.field_names import listed, plain
from kbcomplete.corpus.triple_tables import TripleRow, TripleSource, read_triples, source_label
from kbcomplete.facts import ENGLISH_PREFIX, Triple, concept_name, uri_as_typed
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_phrases
from kbcomplete.graph.concepts import resolve_names
from kbcomplete.graph.connection import Graph
from kbcomplete.judge.combination import ASKED, combined
from kbcomplete.judge.judge import Judge, open_judge
from kbcomplete.mining.pipeline import SCORING_STAGES, apply
from kbcomplete.mining.predict import question_context
from kbcomplete.mining.table import CandidateTable
from kbcomplete.relations import RelationSet
from kbcomplete.settings import ModelOptions, ModelSettings
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.util.arrays import Array, Mask
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import batches

#: The graph around this many triples is in memory at once.
_TRIPLES_AT_ONCE = 10_000
#: A phrase is cut to this length, as Neo4j's index holds no more than a few thousand bytes.
_LONGEST_PHRASE = 500


@dataclass(frozen=True)
class ScoredTriple:
    """One row of the table that was scored, with head, relation and tail as they were written."""

    head: str
    relation: str
    tail: str
    confidence: float
    #: The graph model's own number.
    score: float
    #: Whether the graph has this fact.
    known: bool


class Opinions(NamedTuple):
    """What the two models make of some triples. Each array has an entry for each triple."""

    confidences: Array
    scores: Array
    #: The judge's log odds, or NaN where it was not asked.
    verdicts: Array
    known: Mask


def score(
    graph: Graph,
    triples: TripleSource,
    *,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> list[ScoredTriple]:
    """Return a row for each row of `triples`, in order, whatever its relation and words.

    `triples` is a file's path, a pandas DataFrame, or an iterable of mappings or triples. `judge`
    names the language model, or is `"none"`. Trains a model on the graph if none fits.
    """
    settings, rows = ModelSettings.of(options), read_triples(triples)
    warn_of_empty_cells(rows, source_label(triples))
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    found = opinions_on([row.triple for row in rows], inputs, open_judge(judge, inputs.device))
    columns = (found.confidences.tolist(), found.scores.tolist(), found.known.tolist())
    return [ScoredTriple(*row.triple, *rest) for row, *rest in zip(rows, *columns, strict=True)]


def warn_of_empty_cells(rows: Sequence[TripleRow], label: str) -> None:
    if empty := [row.place for row in rows if not all(row.triple)]:
        message = "%s has %s rows with an empty cell, the first at %s. They get a confidence of 0."
        log.warning(message, label, f"{len(empty):,}", empty[0])


def opinions_on(typed_in: Sequence[Triple], inputs: ModelInputs, judge: Judge | None) -> Opinions:
    """Score and judge triples as `predict` does. One with an empty part gets a confidence of 0."""
    triples = _as_the_graph_spells(typed_in, inputs.graph, inputs.relations)
    return opinions_as_spelled(triples, inputs, judge)


def opinions_as_spelled(
    triples: Sequence[Triple], inputs: ModelInputs, judge: Judge | None
) -> Opinions:
    """Score and judge triples whose ends and relations are spelled as the graph spells them."""
    scores, known = _graph_scores(triples, inputs)
    whole = [row for row, triple in enumerate(triples) if all(triple)]
    verdicts = np.full(len(triples), np.nan)
    if judge:
        verdicts[whole] = judge.verdicts([triples[row] for row in whole], inputs.relations)
    confidences = combined(verdicts, scores, [triple.relation for triple in triples], ASKED)
    return Opinions(confidences, scores, verdicts, known)


def _as_the_graph_spells(
    triples: Sequence[Triple], graph: Graph, relations: RelationSet
) -> list[Triple]:
    """Resolve phrases and URIs to concepts' names, and `used_for` or `/r/UsedFor` to `UsedFor`."""
    phrases = list({end: None for triple in triples for end in triple[::2]})
    bare = [
        concept_name(uri_as_typed(one)) if one.startswith(ENGLISH_PREFIX) else one
        for one in phrases
    ]
    resolved = resolve_names(graph, [phrase[:_LONGEST_PHRASE] for phrase in bare])
    names = dict(zip(phrases, resolved, strict=True))
    exact = {plain(name): name for name in reversed(relations.numbers)}
    spelled = []
    for head, relation, tail in triples:
        relation = relation.removeprefix("/r/")[:_LONGEST_PHRASE]
        if relation not in relations.numbers:
            relation = exact.get(plain(relation), relation)
        spelled.append(Triple(names[head], relation, names[tail]))
    return spelled


def _graph_scores(triples: Sequence[Triple], inputs: ModelInputs) -> tuple[Array, Mask]:
    """Return each triple's score, and whether it is known.

    The graph model cannot join a concept to itself, so such a triple gets 0. For a relation that
    the graph lacks, it says only whether the two ends are related.
    """
    scores, known = np.zeros(len(triples), np.float32), np.zeros(len(triples), bool)
    usable = [row for row, triple in enumerate(triples) if all(triple) and triple[0] != triple[2]]
    if not usable:
        return scores, known
    model, numbers = model_for(inputs, needs_text=False), inputs.relations.numbers
    if unknown := sorted({triples[row].relation for row in usable}.difference(numbers)):
        message = "The graph lacks the relations %s, so its model scores those rows as RelatedTo."
        log.info(message, listed(unknown))
    for rows in batches(usable, _TRIPLES_AT_ONCE):
        heads, relations, tails = zip(*(triples[row] for row in rows), strict=True)
        names = list(dict.fromkeys(heads + tails))
        extended, ids = with_phrases(inputs, names)
        id_of = dict(zip(names, ids, strict=True))
        table = CandidateTable.of_triples(
            np.array([id_of[name] for name in heads]),
            np.array([numbers.get(name, numbers["RelatedTo"]) for name in relations]),
            np.array([id_of[name] for name in tails]),
        )
        context = question_context(extended, np.sort(ids), model, len(rows))
        scores[rows] = apply(SCORING_STAGES, table, context)["score"]
        is_fact = context.known.contains(table["head"], table["relation"], table["tail"])
        known[rows] = is_fact & [name in numbers for name in relations]
    return scores, known
