import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

import pytest
from helpers import (
    BACKWARDS,
    BANJO,
    CELLO,
    KAZOO,
    NEAR,
    QUEUE,
    add_candidates,
    contents,
    decided,
    jsonl,
    kbc,
    load_triples,
    set_status,
    statuses,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import kbcomplete
from kbcomplete import RELATIONS, ConflictError, InputError, Triple, accept, correct, reject, undo
from kbcomplete.graph.candidates import stored_candidates


def test_a_decision_records_who_when_and_why(queue, own_server_environment):
    note = "it's `true` }) \x1b[2J"
    assert "banjo UsedFor music) is accepted" in kbc("accept", BANJO.key, "--note", note).stdout
    kbc("reject", CELLO.key.upper(), "--reviewer", "second")
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}
    kbc("undo")
    assert decided(queue) == {CELLO: "rejected"}
    cello, banjo = jsonl(kbc("history", "--format", "jsonl").stdout)
    assert (banjo["reviewer"], banjo["note"], banjo["undone_by"]) == ("first", note, "first")
    assert (cello["reviewer"], cello["note"], cello["undone_by"]) == ("second", None, None)
    assert abs((datetime.now(UTC) - datetime.fromisoformat(banjo["at"])).total_seconds()) < 600
    assert "\x1b" not in kbc("history", BANJO.key).stdout
    assert "no decision by first" in kbc("undo", succeeds=False).stderr


def test_every_relation_can_be_accepted_and_a_known_fact_is_not_doubled(queue, tmp_path):
    fresh = [Triple("pear", relation.name, "piano") for relation in RELATIONS]
    known = [Triple("apple", relation.name, "drum") for relation in RELATIONS]
    load_triples(queue, tmp_path, [(tail, relation, head) for head, relation, tail in known])
    add_candidates(queue, fresh + known)
    accept(queue, [one.key for one in fresh + known])
    mined = queue.read("MATCH (a)-[r {mined: true}]->(b) RETURN a.name, type(r), b.name")
    one_way = [
        one for one, relation in zip(known, RELATIONS, strict=True) if not relation.symmetric
    ]
    assert sorted(map(tuple, mined)) == sorted(fresh + one_way)


@pytest.mark.parametrize("at_once", [1, 5000])
def test_undo_takes_back_a_whole_batch_and_then_the_one_before(queue, monkeypatch, at_once):
    monkeypatch.setattr("kbcomplete.graph.decisions.MOST_AT_ONCE", at_once)
    accept(queue, BANJO.key)
    assert len(accept(queue, relations="IsA").changed) == 2
    assert len(reject(queue, max_confidence=0.8).changed) == 2
    assert len(decided(queue)) == 5
    undo(queue)
    assert decided(queue) == dict.fromkeys([BANJO, CELLO, KAZOO], "accepted")
    undo(queue)
    assert decided(queue) == {BANJO: "accepted"}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"concept": "Instrument", "min_confidence": 0.6}, [CELLO]),
        ({"tail": "Instrument"}, [CELLO, KAZOO]),
        ({"search": "ANJ"}, [BANJO]),
        ({"relations": "used for"}, [BANJO]),
        ({"limit": 2}, [BANJO, CELLO]),
        ({"min_confidence": 0}, QUEUE),
        ({"run": "last"}, QUEUE),
        ({"concept": ""}, []),
        ({"relations": set(), "min_confidence": 0}, []),
    ],
)
def test_filters(queue, filters, expected):
    reject(queue, **filters)
    assert decided(queue) == dict.fromkeys(expected, "rejected")


def test_a_mistake_decides_nothing(queue):
    before = contents(queue)
    for keys, filters, message in [
        (None, {}, "either the keys"),
        (None, {"relations": (), "concept": None}, "either the keys"),
        (None, {"relations": set()}, "either the keys"),
        (None, {"relations": iter([])}, "either the keys"),
        (BANJO.key, {"limit": 1}, "either the keys"),
        ([BANJO.key, "knone"], {}, "key 'knone', so nothing"),
        (None, {"run": "other"}, "no run 'other'"),
    ]:
        with pytest.raises(InputError, match=message):
            accept(queue, keys, **filters)
    with pytest.raises(TypeError, match="no filter 'relation'"):
        accept(queue, relation="IsA")
    assert accept(queue, []).changed == undo(queue, []) == []
    assert contents(queue) == before


def test_an_earlier_decision_stands_until_it_is_overruled(queue, own_server_environment):
    reject(queue, BANJO.key, reviewer="second")
    told = kbc("accept", BANJO.key, CELLO.key, succeeds=False).stderr
    assert "is rejected by second" in told and "other 1" in told
    assert "already" in kbc("accept", CELLO.key).stderr
    kbc("accept", BANJO.key, "--overrule")
    assert decided(queue) == {BANJO: "accepted", CELLO: "accepted"}
    undo(queue)
    assert decided(queue) == {BANJO: "rejected", CELLO: "accepted"}


def test_racing_reviewers_leave_one_state_and_the_loser_is_told(queue):
    triples = [Triple("pear", "IsA", f"fruit {number}") for number in range(20)]
    add_candidates(queue, triples)
    together = threading.Barrier(2, timeout=60)

    def reviewer(decide):
        won = []
        with kbcomplete.Graph(queue.home, queue.endpoint) as own:
            for triple in triples:
                together.wait()
                try:
                    decide(own, triple.key, reviewer=decide.__name__)
                    won.append(triple)
                except ConflictError as error:
                    assert f"by {'reject' if decide is accept else 'accept'}" in str(error)
        return won

    with ThreadPoolExecutor(2) as pool:
        accepted, rejected = pool.map(reviewer, [accept, reject])
    assert sorted(accepted + rejected) == sorted(triples)
    assert decided(queue) == dict.fromkeys(accepted, "accepted") | dict.fromkeys(
        rejected, "rejected"
    )
    assert len(kbcomplete.history(queue)) == len(triples)


def test_a_correction_rejects_one_fact_and_accepts_another(queue):
    correct(queue, BACKWARDS.key, reverse=True, note="the other way")
    correct(queue, BANJO.key, relation="locatednear", reverse=True)
    assert decided(queue) == {
        BACKWARDS: "rejected",
        Triple("rake", "AtLocation", "shed"): "accepted",
        BANJO: "rejected",
        Triple("banjo", "LocatedNear", "music"): "accepted",
    }
    undo(queue), undo(queue)
    assert statuses(queue) == dict.fromkeys(QUEUE, "pending")
    with pytest.raises(InputError, match="states already"):
        correct(queue, NEAR.key, reverse=True)
    accept(queue, CELLO.key)
    with pytest.raises(ConflictError):
        correct(queue, CELLO.key, relation="PartOf")
    assert set(statuses(queue)) == set(QUEUE)


def test_a_redundant_candidate_leaves_the_queue_and_teaches_nothing(queue, own_server_environment):
    kbc("reject", BANJO.key, "--redundant")
    reject(queue, CELLO.key)
    assert decided(queue) == {BANJO: "redundant", CELLO: "rejected"}
    assert [triple for triple, one in stored_candidates(queue).items() if one.is_feedback] == [
        CELLO
    ]
    overall = kbcomplete.review_progress(queue)[0]
    assert (overall.pending, overall.rejected, overall.redundant) == (3, 1, 1)


def test_correcting_an_end_and_taking_it_back(queue):
    names = "MATCH (c:Concept) RETURN collect(c.name)"
    before = sorted(queue.read(names)[0][0])
    bass, kazoo = (BANJO._replace(head=head) for head in ("bass banjo", "kazoo"))
    kbcomplete.correct(queue, BANJO.key, head="The Bass Banjo")
    assert decided(queue) == {BANJO: "rejected", bass: "accepted"}
    kbcomplete.correct(queue, BANJO.key, head="/c/en/kazoo")
    assert decided(queue) == {BANJO: "rejected", bass: "rejected", kazoo: "accepted"}
    for typed in ("music", " ", "a\x1bb", "x" * 201):
        with pytest.raises(InputError, match="concept"):
            kbcomplete.correct(queue, CELLO.key, head=typed, tail="music")
    undo(queue), undo(queue)
    assert (decided(queue), sorted(queue.read(names)[0][0])) == ({}, before)


def test_a_plain_set_is_honoured_by_the_next_command(queue, own_server_environment):
    set_status(queue, BANJO, "accepted")
    set_status(queue, CELLO, " Reject")
    set_status(queue, NEAR, "maybe")
    assert f"'maybe' of {NEAR.key}" in kbc("candidates").stderr
    assert queue.read("MATCH (:Concept {name: 'banjo'})-[r:UsedFor]->() RETURN r.mined")[0][0]
    set_status(queue, NEAR, "pending")
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}
    set_status(queue, BANJO, "pending")
    assert decided(queue) == {CELLO: "rejected"}
    undo(queue, reviewer="cypher")
    assert decided(queue) == {BANJO: "accepted", CELLO: "rejected"}


def test_an_accepted_fact_joins_the_neighbourhoods_and_settles_its_concept(queue):
    kazoo, instrument = kbcomplete.concept_ids(queue, ["kazoo", "instrument"])
    sampler = kbcomplete.Neo4jSampler(queue)

    def seen():
        (candidate,) = kbcomplete.list_candidates(queue, status="all", concept="kazoo")
        return sampler.sample([kazoo]).n_id.tolist(), candidate.proposed

    assert seen() == ([kazoo], ["kazoo"])
    accept(queue, KAZOO.key)
    assert seen() == ([kazoo, instrument], [])
    undo(queue)
    accept(queue, BANJO.key)  # as many facts as before
    assert seen() == ([kazoo], ["kazoo"])


def test_odd_names_stay_text_in_every_command(queue, own_server_environment):
    odd = Triple("`a'}) \"<b>\x1b[2j\u202e", "IsA", "=b$x\\")
    add_candidates(queue, [odd])
    for arguments in (["candidates"], ["accept", "--concept", odd.head], ["history"], ["undo"]):
        shown = kbc(*arguments, PYTHONIOENCODING="ascii").stdout
        assert "`a'}) \"<b>\\x1b[2j\\u202e" in shown and "\x1b" not in shown


def test_progress(queue):
    accept(queue, [BANJO.key, CELLO.key])
    reject(queue, KAZOO.key)
    rows = {
        (one.by, one.group): (one.pending, one.accepted, one.rejected, one.acceptance)
        for one in kbcomplete.review_progress(queue)
    }
    assert rows["all", "all"] == (2, 2, 1, pytest.approx(2 / 3))
    assert rows["relation", "IsA"] == (0, 1, 1, 0.5)
    assert rows["confidence", "0.5 to 0.6"] == (0, 0, 1, 0)
    assert rows["confidence", "0.7 to 0.8"] == (1, 0, 0, None)


def test_withdrawing_a_run_keeps_decisions_and_what_other_runs_proposed(queue):
    add_candidates(queue, [CELLO], run="run2")
    accept(queue, BANJO.key)
    reject(queue, NEAR.key)
    with pytest.raises(InputError, match="Several runs"):
        kbcomplete.withdraw(queue, "run")
    assert kbcomplete.withdraw(queue, "run1") == 2
    assert statuses(queue) == {BANJO: "accepted", NEAR: "rejected", CELLO: "pending"}
    counts = [(one.id, one.pending, one.accepted) for one in kbcomplete.list_runs(queue)]
    assert counts == [("run2", 1, 0), ("run1", 0, 1)]
    assert not queue.read("MATCH (c:Proposed) RETURN c")
    assert kbcomplete.withdraw(queue, "last") == 1


_steps = st.tuples(
    st.sampled_from(["accepted", "rejected", "redundant", "undo"]),
    st.sampled_from(["first", "second"]),
    st.sets(st.sampled_from(QUEUE), min_size=1),
)


@settings(max_examples=15)
@given(st.lists(_steps, max_size=8))
def test_any_steps_leave_the_last_standing_decision(queue, steps):
    batches = []

    def expected():
        return {triple: status for _, status, triples in batches for triple in triples}

    for action, reviewer, triples in steps:
        own = [place for place, batch in enumerate(batches) if batch[0] == reviewer]
        if action != "undo":
            decide = (
                accept if action == "accepted" else partial(reject, redundant=action == "redundant")
            )
            decide(queue, [one.key for one in triples], reviewer=reviewer, overrule=True)
            if changed := {one for one in triples if expected().get(one) != action}:
                batches.append((reviewer, action, changed))
        elif own:
            undo(queue, reviewer=reviewer)
            del batches[own[-1]]
        assert decided(queue) == expected()
    for reviewer, *_ in batches:
        undo(queue, reviewer=reviewer)
    assert decided(queue) == {}


def test_bytes_that_are_not_utf8_are_named_and_decide_nothing(queue, own_server_environment):
    before = contents(queue)
    for arguments in ([BANJO.key, "--note"], [BANJO.key, "--reviewer"], ["--concept"], []):
        told = kbc("accept", *arguments, "caf\udce9", succeeds=False).stderr
        assert "caf\\xe9" in told and "is not UTF-8" in told
    assert contents(queue) == before
