"""The commands share one pipeline, which takes its relations from the graph."""

import pytest

import kbcomplete
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.facts import concept_uri
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.importing.loading import load_assertions
from kbcomplete.mining import pipeline
from kbcomplete.relations import RELATIONS, Relation, RelationSet


def test_a_new_stage_reaches_mine_predict_and_evaluate(mined, short_training, evaluating_in_place):
    def distrust_is_a(table, context):
        is_a = table["relation"] == context.relations.numbers["IsA"]
        return table.with_columns(score=table["score"] * ~is_a)

    pipeline.SCORING_STAGES.append(distrust_is_a)
    try:
        proposed = kbcomplete.mine(mined, CAPTIONS, basis="inferred").candidates
        stored = kbcomplete.list_candidates(mined, relations="IsA", basis="inferred")
        (predicted,) = kbcomplete.predict(mined, "banjo", "IsA", "instrument")
        rows = kbcomplete.evaluate(mined, CAPTIONS, salts="1").rows
    finally:
        pipeline.SCORING_STAGES.remove(distrust_is_a)
    assert proposed and "IsA" not in {one.relation for one in proposed}
    assert {one.confidence for one in stored} == {predicted.confidence} == {0}
    assert next(row.ap for row in rows if row.relations == "IsA") < 0.05


def test_a_relation_of_the_graphs_own_is_sampled_learned_and_proposed(graph, monkeypatch):
    monkeypatch.setattr("kbcomplete.training.graph_model.trainer._MOST_EPOCHS", 8)
    name = "Kept`In"
    relations = RelationSet([*RELATIONS, Relation(name, "is kept in")])
    facts = [
        (concept_uri(head), name if relation == "AtLocation" else relation, concept_uri(tail))
        for head, relation, tail in sample_facts()
    ]
    load_assertions(graph, Assertions.of(facts, relations), "own")
    shed = kbcomplete.concept_ids(graph, ["shed"])
    assert 2 * len(RELATIONS) in kbcomplete.Neo4jSampler(graph).sample(shed).edge_type

    result = kbcomplete.mine(graph, CAPTIONS)
    assert result.model.card.relations == relations
    proposed = kbcomplete.list_candidates(graph, relations=name.lower())
    assert ("rake", name, "shed") in [one.triple for one in proposed]
    assert not kbcomplete.mine(graph, CAPTIONS, dry_run=True).trained


def test_a_misspelt_model_option_is_refused(tmp_path):
    with pytest.raises(TypeError, match="no option 'hop'"):
        kbcomplete.train(kbcomplete.Graph(tmp_path), CAPTIONS, hop=2)
