import numpy as np
import pytest
from helpers import QUEUE, add_candidates, load_triples, write

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.evaluation import hidden_facts, splits
from kbcomplete.util.arrays import pair_ends


def test_the_pools(graph, tmp_path, monkeypatch):
    words = ["dog", "bark", "male", "the", "x", "cat", "hot dog", "fire", "tree"]
    load_triples(graph, tmp_path, [(word, "IsA", "word") for word in words])
    text = "The [male] has x dogs that bark. A cat eats a hot dog. A fire tree.\nBark."
    corpus = kbcomplete.Corpus(write(tmp_path / "a.txt", text))
    protocol = splits.Protocol(graph, corpus)
    monkeypatch.setattr(splits, "HIDDEN_PAIRS", 1.0)
    assert not any(map(len, protocol.hiding_pairs("").pools.values())), "no word has an edge left"

    monkeypatch.setattr(protocol, "_has_edge", lambda _: np.ones(99, bool))
    pools = {
        name: {"+".join(sorted(map(protocol.names.get, ends))) for ends in pair_ends(keys).tolist()}
        for name, keys in protocol.hiding_pairs("").pools.items()
    }
    assert pools == {
        "consecutive": {"cat+dog", "bark+cat", "bark+dog", "cat+tree", "dog+tree"},
        "sentence": {"bark+dog", "cat+dog"},
        "phrases": {"dog+hot dog", "bark+hot dog", "hot dog+tree"},
    }


def test_hiding_concepts_pairs_one_that_is_gone_with_one_that_is_not(sample, monkeypatch):
    monkeypatch.setattr(splits, "RECURRING", 1)
    split = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS)).hiding_concepts("1")
    keys = split.pools["consecutive"]
    assert split.hidden.links(keys).any()
    assert (np.isin(pair_ends(keys), split.visible[:, ::2]).sum(axis=1) == 1).all()


def test_a_corpus_with_nothing_to_find_starts_no_training(sample, tmp_path, monkeypatch):
    for step in ("temporary_graph", "train_on"):
        monkeypatch.setattr(hidden_facts, step, lambda *_: pytest.fail("it went on"))
    with pytest.raises(kbcomplete.InputError, match="nothing to find"):
        kbcomplete.evaluate(sample, write(tmp_path / "a.txt", "A violin and a peach."))


def test_accepted_candidates_are_no_ground_truth(sample):
    def protocol():
        made = splits.Protocol(sample, kbcomplete.Corpus(CAPTIONS))
        return sorted(made.as_uris(made.facts)), made.uris

    before = protocol()
    add_candidates(sample, QUEUE)
    kbcomplete.accept(sample, min_confidence=0)
    assert protocol() == before
