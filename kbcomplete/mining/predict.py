"""Implements `predict`, which completes or scores one fact with no corpus."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from kbcomplete.embeddings.vector_table import build_vector_table
from kbcomplete.errors import InputError
from kbcomplete.facts import spellings_of
from kbcomplete.features.inputs import ModelInputs, graph_inputs, with_phrases
from kbcomplete.graph.concepts import best_connected, concept_details, resolve_names
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import index_facts
from kbcomplete.graph.schema import relations_of
from kbcomplete.mining.pipeline import make_context, run_pipeline
from kbcomplete.mining.protected_groups import names_a_group
from kbcomplete.mining.shortlist import Shortlist
from kbcomplete.mining.stages.propose import all_triples
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.settings import BEST_CONNECTED, ModelOptions, ModelSettings, Selection
from kbcomplete.training.graph_model.obtaining import model_for
from kbcomplete.util.arrays import ConceptIds, Indices

_SHORTLIST = 300


@dataclass(frozen=True)
class Prediction:
    """Holds one triple that `predict` returns, with its confidence."""

    head: str
    relation: str
    tail: str
    confidence: float
    #: Whether the graph has this fact.
    known: bool
    #: Two-hop paths of known facts between the two ends, as text.
    paths: list[str]


def predict(
    graph: Graph,
    head: str | None,
    relation: str | None = None,
    tail: str | None = None,
    *,
    top: int = 10,
    unfiltered: bool = False,
    **options: Unpack[ModelOptions],
) -> list[Prediction]:
    """Return the best triples that fill in the arguments that are None.

    The phrases need not be in the graph. Trains a model on the graph if none fits. Unless
    `unfiltered`, an open relation is filled only with typed ones, and if an end is open, neither
    the given end nor the answer may name a protected group.
    """
    settings, phrases = ModelSettings.of(options), _checked_phrases(head, tail, top, unfiltered)
    relations = relations_of(graph)
    named = [relations.numbers[name] for name in relations.resolve(relation or ())]
    numbers = np.array(named) if named else np.flatnonzero(relations.typed | unfiltered)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    model = model_for(inputs, needs_text=False)

    inputs, (given, *fixed) = with_phrases(inputs, resolve_names(graph, phrases))
    edge_types = 2 * numbers + (head is not None)
    others = np.array(fixed) if fixed else _other_ends(inputs, given, edge_types, top, unfiltered)
    heads, tails = (others, np.array([given]))[:: 1 if head is None else -1]
    concepts = np.union1d(heads, tails)
    selection = Selection(top, 0.0, (), unfiltered=True, answers_question=True)
    known = index_facts(graph, concepts, relations)
    context = make_context(inputs, concepts, known, model, selection, stored={})
    return _as_predictions(run_pipeline(all_triples(heads, numbers, tails), context), context)


def _checked_phrases(head: str | None, tail: str | None, top: int, unfiltered: bool) -> list[str]:
    """Return the given ends, and refuse a question that cannot or should not be answered."""
    phrases = [phrase for phrase in (head, tail) if phrase is not None]
    given = [spellings_of(phrase)[-1] for phrase in phrases]
    if not all(given):
        raise InputError("A phrase is empty.")
    if not given or len(set(given)) < len(given) or top < 1:
        raise InputError("Give a head, a tail, or two that differ, and a top of at least 1.")
    if len(given) == 1 and not unfiltered and names_a_group(given[0]):
        raise InputError(
            f"Guesses about {given[0]!r} could be stereotypes of a group of people. "
            "Pass --unfiltered to see them."
        )
    return phrases


def _other_ends(
    inputs: ModelInputs, given: int, edge_types: Indices, top: int, unfiltered: bool
) -> ConceptIds:
    """Shortlist the English concepts that could fill the open end."""
    graph = inputs.graph
    known = np.array(best_connected(graph, BEST_CONNECTED))
    table = build_vector_table(graph, inputs.embedder, np.append(known, given), inputs.new_concepts)
    others = Shortlist(inputs, table, known)(given, edge_types, max(_SHORTLIST, 2 * top))
    names, foreign_uris, _ = concept_details(graph, others.tolist())
    is_allowed = [
        not uri and (unfiltered or not names_a_group(name))
        for name, uri in zip(names, foreign_uris, strict=True)
    ]
    return others[np.array(is_allowed, bool)]


def _as_predictions(table: CandidateTable, context: Context) -> list[Prediction]:
    """Turn rows into predictions, whose ends stay in the order asked, even if symmetric."""
    names = context.subgraph.names
    known = context.known.contains(table["head"], table["relation"], table["tail"])
    columns = (context.ends(table), table["relation"], table["confidence"], known, table["paths"])
    return [
        Prediction(names[head], context.relations[relation].name, names[tail], *rest)
        for (head, tail), relation, *rest in zip(*(one.tolist() for one in columns), strict=True)
    ]
