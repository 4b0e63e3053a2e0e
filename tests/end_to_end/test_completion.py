"""Completing a graph with no corpus, and ranking held-out triples."""

import numpy as np
import pytest
import torch
from helpers import contents, jsonl, kbc

import kbcomplete
from kbcomplete import RELATIONS
from kbcomplete.demo import sample_facts
from kbcomplete.ranking.fact_graph import FactGraph, edges_of
from kbcomplete.ranking.ranks import filtered_ranks


def test_ranks_are_filtered_in_both_directions_and_share_ties():
    known = FactGraph(list("abcde"), [], [], RELATIONS, np.array([[0, 0, 1], [0, 0, 2], [3, 0, 2]]))
    logits = {1: [1.0, 9.0, 2.0, 2.0, 3.0], 0: [-np.inf, 0.0, 0.0, 5.0, 0.0]}

    def scorer(_, types):
        return torch.tensor([logits[one] for one in types])

    assert filtered_ranks(scorer, edges_of(known.facts[1:2]), known).tolist() == [2.5, np.inf]


def test_umls_is_ranked_and_completed(graph, real_data, own_server_environment):
    folder = real_data / "graphs" / "umls"
    kbcomplete.load(graph, folder / "train.tsv")
    before = contents(graph)
    done = kbc(
        "evaluate",
        "--test",
        folder / "test.tsv",
        "--valid",
        folder / "valid.tsv",
        "--format",
        "jsonl",
    )
    first = jsonl(done.stdout)[0]
    assert (first["relation"], first["triples"]) == ("all", 661) and first["mrr"] > 0.93
    assert contents(graph) == before

    queue = kbcomplete.complete(graph).candidates
    for name in ("valid", "test"):
        kbcomplete.load(graph, folder / f"{name}.tsv")
    is_wrong = {one.key for one in kbcomplete.list_candidates(graph)}
    true = np.mean([one.key not in is_wrong for one in queue])
    assert len(queue) > 500 and true > 0.7
    assert np.mean([one.confidence for one in queue]) == pytest.approx(true, abs=0.12)


def test_a_sparse_graph_is_completed_by_its_paths(graph, tmp_path, caplog):
    facts = [(f"tool {n}", "StoredIn", f"box {n // 4}") for n in range(240)]
    facts += [(f"box {n}", "StandsIn", f"room {n % 15}") for n in range(60)]
    implied = [(f"tool {n}", "FoundIn", f"room {n // 4 % 15}") for n in range(240)]
    kbcomplete.load(graph, facts + [one for n, one in enumerate(implied) if n % 8])
    result = kbcomplete.complete(graph, relations=["FoundIn"])
    found = {one.triple for one in result.candidates}
    assert len(found.intersection(implied)) >= max(15, 0.9 * len(found))
    assert all(one.paths for one in result.candidates if one.triple in implied)

    (ranker,) = kbcomplete.list_models(graph)
    assert (ranker.kind, ranker.fits) == ("ranker", True)
    kbcomplete.export_model(graph, ranker.name, file := tmp_path / "ranker.zip")
    kbcomplete.delete_model(graph, ranker.name)
    assert kbcomplete.list_models(graph) == [] and kbcomplete.import_model(graph, file).fits

    kbcomplete.load(graph, [("new saw", "StoredIn", "box 3")])
    with caplog.at_level("INFO", "kbcomplete"):
        best, *_ = kbcomplete.complete(
            graph, concept="new saw", min_confidence=0, dry_run=True
        ).candidates
    assert best.triple == ("new saw", "FoundIn", "room 3") and "Using the ranker" in caplog.text
    kbcomplete.add(graph, "new saw", "CutWith", "file")
    assert "other relations" in kbcomplete.list_models(graph)[0].reason


def test_a_small_graph_gives_no_high_confidence(graph):
    kbcomplete.load(graph, list(sample_facts())[::4][:175])
    found = kbcomplete.complete(graph, min_confidence=0, top=10).candidates
    assert len(found) == 10 and found[0].confidence < 0.65


def test_conceptnet_is_completed_by_the_graph_model(trained, own_server_environment):
    found = jsonl(
        kbc("complete", "--relation", "AtLocation", "--top", 20, "--format", "jsonl").stdout
    )
    assert found and {one["relation"] for one in found} == {"AtLocation"}
    assert [one.key for one in kbcomplete.list_candidates(trained, run="last")] == [
        one["key"] for one in found
    ]
    about = kbcomplete.complete(
        trained, concept="Violin", min_confidence=0.001, dry_run=True
    ).candidates
    assert about and all("violin" in one.triple for one in about)
