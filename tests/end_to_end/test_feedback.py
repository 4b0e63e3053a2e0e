"""What decisions and earlier runs mean to the next mine."""

import numpy as np
import pytest
from helpers import BANJO, decided, write
from hypothesis import given, settings
from hypothesis import strategies as st

import kbcomplete
from kbcomplete import accept, list_candidates, mine, reject
from kbcomplete.demo import CAPTIONS

LINES = ["Banjo and music.", "Music on banjos.", "A banjo makes music.", "Rugby is a sport."]


def banjo_of(graph):
    return list_candidates(graph, concept="banjo", relations="UsedFor")[0]


@settings(max_examples=10)
@given(st.lists(st.lists(st.lists(st.sampled_from(LINES), max_size=3), max_size=2), max_size=3))
def test_support_counts_each_document_once_across_files_and_runs(trained, tmp_path, runs):
    for run in kbcomplete.list_runs(trained):
        kbcomplete.withdraw(trained, run.id)
    seen = set()
    for files in [[[]], *runs]:
        files = [LINES[:1], *files]
        corpus = [write(tmp_path / f"{n}.txt", "\n".join(one)) for n, one in enumerate(files)]
        mine(trained, corpus, min_confidence=0)
        seen |= {(line, n) for one in files for line in LINES[:3] for n in range(one.count(line))}
        banjo = banjo_of(trained)
        assert banjo.support == len(seen)
        assert sorted(banjo.evidence) == sorted({line for line, _ in seen})


def test_evidence_reaches_a_pending_candidate_that_the_new_run_does_not_propose(mined, tmp_path):
    for name, id_ in [("a.jsonl", 1), ("renamed.jsonl", 2)]:
        corpus = write(tmp_path / name, f'{{"id": {id_}, "text": "Banjo and music."}}')
        assert mine(mined, corpus, min_confidence=1).candidates == []
        banjo = banjo_of(mined)
        assert (banjo.support, banjo.evidence[1:]) == (2, ["Banjo and music."])


def test_a_rejected_fact_returns_from_no_corpus(mined, tmp_path):
    reject(mined, BANJO.key)
    corpus = write(tmp_path / "a.txt", "\n".join(LINES))
    for unfiltered in (False, True):
        found = mine(mined, corpus, min_confidence=0, unfiltered=unfiltered).candidates
        assert BANJO.key not in [one.key for one in found]
    assert decided(mined) == {BANJO: "rejected"}


def test_accepting_forces_no_retraining(mined):
    assert len(accept(mined, min_confidence=0).changed) > 780 / 10
    assert not mine(mined, CAPTIONS).trained


def test_decisions_reorder_the_queue_unless_they_were_made_by_confidence(mined, tmp_path):
    other = write(tmp_path / "a.txt", "A violin of wood.")

    def confidences(relation):
        mine(mined, other)
        return {one.key: one.confidence for one in list_candidates(mined, relations=relation)}

    before = confidences("AtLocation")
    accept(mined, limit=20)
    reject(mined, max_confidence=0.5)
    assert confidences("AtLocation").items() <= before.items()
    kbcomplete.undo(mined), kbcomplete.undo(mined)

    reject(mined, list(before)[:20])
    accept(mined, relations="IsA")
    accept(mined, relations="HasA")

    def places():
        queue = list_candidates(mined)
        return [place for place, one in enumerate(queue) if one.relation == "AtLocation"]

    earlier, after = places(), confidences("AtLocation")
    best = next(iter(after))
    assert after[best] < before[best]
    assert sum(places()) > sum(earlier)
    proposed = {one.key: one.confidence for one in mine(mined, CAPTIONS).candidates}
    stored = {one.key: one.confidence for one in list_candidates(mined)}
    assert proposed == pytest.approx({key: stored[key] for key in proposed})


@pytest.mark.long
def test_the_next_training_learns_from_rejections(mined):
    best = list_candidates(mined, limit=20)
    reject(mined, [one.key for one in best[::2]])
    confidences = []
    for seed in range(4):  # on so small a graph, the gap of one training varies from 0.03 to 0.3
        model = kbcomplete.train(mined, CAPTIONS, seed=seed)
        confidences.append(
            [kbcomplete.predict(mined, *one.triple, seed=seed)[0].confidence for one in best]
        )
        assert mine(mined, CAPTIONS, dry_run=True, seed=seed).model.folder == model.folder
    rejected, others = np.array(confidences)[:, ::2], np.array(confidences)[:, 1::2]
    assert rejected.mean() < others.mean() - 0.1
