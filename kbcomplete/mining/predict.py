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
from kbcomplete.judge.judge import Judge, open_judge
from kbcomplete.mining.pipeline import make_context, run_pipeline
from kbcomplete.mining.protected_groups import COLOURS, names_a_group
from kbcomplete.mining.shortlist import Shortlist
from kbcomplete.mining.stages.propose import all_triples
from kbcomplete.mining.table import CandidateTable, Context
from kbcomplete.settings import BEST_CONNECTED, ModelOptions, ModelSettings, Selection
from kbcomplete.training.graph_model.obtaining import Model, model_for
from kbcomplete.util.arrays import ConceptIds, Indices
from kbcomplete.util.folders import StrPath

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
    #: The graph model's own number.
    score: float


def predict(
    graph: Graph,
    head: str | None,
    relation: str | None = None,
    tail: str | None = None,
    *,
    top: int = 10,
    unfiltered: bool = False,
    judge: StrPath | None = None,
    **options: Unpack[ModelOptions],
) -> list[Prediction]:
    """Return the best triples that fill in the arguments that are None.

    The phrases need not be in the graph. Trains a model on the graph if none fits. `judge` names
    the language model that judges the triples and suggests more ends, or is `"none"`. `unfiltered`
    gives the graph model's raw ranking. Without it, an open relation is filled only with typed
    ones, and no triple that kbc completes may be about a protected group.
    """
    settings = ModelSettings.of(options)
    phrases = _checked_phrases(head, relation, tail, top, unfiltered)
    relations = relations_of(graph)
    named = [relations.numbers[name] for name in relations.resolve(relation or ())]
    numbers = np.array(named) if named else np.flatnonzero(relations.typed | unfiltered)
    inputs = graph_inputs(graph, settings, options.get("device", "auto"))
    judged_by = None if unfiltered else open_judge(judge, inputs.device)
    model = model_for(inputs, needs_text=False)

    names, suggested = resolve_names(graph, phrases), []
    if judged_by and named and len(names) == 1:
        suggested = _suggested_ends(
            inputs, judged_by, names[0], named[0], for_tail=head is not None
        )
    inputs, (given, *others) = with_phrases(inputs, [*names, *suggested])
    ends = np.array(others, int)
    if len(names) == 1:
        edge_types = 2 * numbers + (head is not None)
        ends = np.union1d(ends, _other_ends(inputs, given, edge_types, top, unfiltered))
    heads, tails = (ends, np.array([given]))[:: 1 if head is None else -1]
    table = all_triples(heads, numbers, tails)
    is_suggested = np.isin(table["head" if head is None else "tail"], others if suggested else [])
    context = question_context(inputs, np.union1d(heads, tails), model, top, judged_by)
    queue = run_pipeline(table.with_columns(is_suggested=is_suggested), context)
    return _as_predictions(queue, context)


def question_context(
    inputs: ModelInputs, concepts: ConceptIds, model: Model, top: int, judge: Judge | None = None
) -> Context:
    """Make the context in which triples among the sorted `concepts` are scored without a corpus."""
    selection = Selection(top, 0.0, (), unfiltered=True, answers_question=True)
    known = index_facts(inputs.graph, concepts, inputs.relations)
    return make_context(inputs, concepts, known, model, selection, {}, judge)


def _checked_phrases(
    head: str | None, relation: str | None, tail: str | None, top: int, unfiltered: bool
) -> list[str]:
    """Return the given ends, and refuse a question that cannot or should not be answered."""
    phrases = [phrase for phrase in (head, tail) if phrase is not None]
    given = [spellings_of(phrase)[-1] for phrase in phrases]
    if not all(given):
        raise InputError("A phrase is empty.")
    if not given or len(set(given)) < len(given) or top < 1:
        raise InputError("Give a head, a tail, or two that differ, and a top of at least 1.")
    is_guess = len(given) == 1 or not relation
    if is_guess and not unfiltered and (groups := list(filter(names_a_group, given))):
        raise InputError(
            f"Guesses about {groups[0]!r} could be stereotypes of a group of people. "
            "Pass --unfiltered to see them."
        )
    return phrases


def _suggested_ends(
    inputs: ModelInputs, judge: Judge, given: str, relation: int, *, for_tail: bool
) -> list[str]:
    """Return the phrases that the judge's model offers for the open end, but no protected group."""
    name = inputs.relations[relation].name
    # Except as a property, a colour may well mean people to a language model.
    if given in COLOURS and (for_tail or name != "HasProperty"):
        return []
    offered = judge.suggestions(given, name, inputs.relations, for_tail=for_tail)
    names = dict.fromkeys(resolve_names(inputs.graph, offered))
    barred = () if for_tail and name == "HasProperty" else COLOURS
    others = (one for one in names if f" {given} " not in f" {one} ")
    return [one for one in others if one not in barred and not names_a_group(one)]


def _other_ends(
    inputs: ModelInputs, given: int, edge_types: Indices, top: int, unfiltered: bool
) -> ConceptIds:
    """Shortlist the English concepts that could fill the open end."""
    graph = inputs.graph
    known = np.array(best_connected(graph, BEST_CONNECTED))
    table = build_vector_table(graph, inputs.embedder, np.append(known, given), inputs.new_concepts)
    barred = COLOURS if edge_types[0] % 2 == 0 else ()  # As a head, a colour may mean people.
    others = Shortlist(inputs, table, known)(given, edge_types, max(_SHORTLIST, 2 * top))
    names, foreign_uris, _ = concept_details(graph, others.tolist())
    is_allowed = [
        not uri and (unfiltered or not (names_a_group(name) or name in barred))
        for name, uri in zip(names, foreign_uris, strict=True)
    ]
    return others[np.array(is_allowed, bool)]


def _as_predictions(table: CandidateTable, context: Context) -> list[Prediction]:
    """Turn rows into predictions, whose ends stay in the order asked, even if symmetric."""
    names = context.subgraph.names
    known = context.known.contains(table["head"], table["relation"], table["tail"])
    numbers = (table["confidence"], known, table["paths"], table["score"])
    columns = (context.ends(table), table["relation"], *numbers)
    return [
        Prediction(names[head], context.relations[relation].name, names[tail], *rest)
        for (head, tail), relation, *rest in zip(*(one.tolist() for one in columns), strict=True)
    ]
