"""Undo takes back what its reviewer did, whole, and nothing else."""

import re
import signal

import pytest
from helpers import BANJO, CELLO, KAZOO, NEAR, QUEUE, decided, kbc, set_status, statuses
from interruptions import holding, interrupted, wait_until

import kbcomplete
from kbcomplete import ConflictError, accept, correct, reject, undo
from kbcomplete.graph import decisions

PART, HAS = (CELLO._replace(relation=name) for name in ("PartOf", "HasA"))


def test_statuses_set_by_cypher_are_not_the_reviewers(queue):
    accept(queue, BANJO.key)
    set_status(queue, CELLO, "accepted"), set_status(queue, NEAR, "rejected")
    assert [one.key for one in undo(queue)] == [BANJO.key]
    assert decided(queue) == {CELLO: "accepted", NEAR: "rejected"}


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGKILL])
def test_a_batch_cut_in_its_first_transaction_shields_the_one_before(
    queue, own_server_environment, by
):
    accept(queue, BANJO.key)
    with (
        holding(queue, "MATCH (s:KbcSchema) SET s.held = true") as is_waiting,
        interrupted(by, "reject", "--limit", 3) as command,
    ):
        wait_until(is_waiting)
    assert ("0 of its 3 changes were committed" in command.told) == (by == signal.SIGINT)
    assert "before it decided anything" in kbc("undo").stderr
    assert decided(queue) == {BANJO: "accepted"}
    undo(queue)
    assert decided(queue) == {}


@pytest.fixture
def cut(queue, monkeypatch):
    """Runs a call with two decisions a transaction, and interrupts its second transaction."""
    monkeypatch.setattr(decisions, "MOST_AT_ONCE", 2)

    def cut_short(call, **options):
        run, calls = decisions.Batch.run, []

        def run_once(*arguments, **named):
            calls.append(run(*arguments, **named))
            if len(calls) > 1:
                raise KeyboardInterrupt
            return calls[0]

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as caught:
            patch.setattr(decisions.Batch, "run", run_once)
            call(queue, **options)
        return caught.value.__notes__[0]

    return cut_short


def test_running_a_cut_batch_again_finishes_just_that_batch(queue, cut):
    assert "2 of its 3 changes were committed" in cut(accept, limit=3)
    assert len(decided(queue)) == 2
    accept(queue, limit=3)
    assert decided(queue) == dict.fromkeys(QUEUE[:3], "accepted")
    assert "2 of its 3" in cut(undo)
    undo(queue)
    assert decided(queue) == {}
    assert not queue.read("MATCH (batch:KbcBatch) RETURN batch")


def test_the_advice_undoes_a_cut_batch_alone(queue, cut, own_server_environment):
    advice = re.search("`kbc (.*?)`", cut(accept, limit=3))[1]
    reject(queue, KAZOO.key)
    kbc(*advice.split())
    assert decided(queue) == {KAZOO: "rejected"}
    assert len(accept(queue, limit=3).changed) == 3


@pytest.mark.parametrize("half", [CELLO, PART])
@pytest.mark.parametrize("as_released", [False, True])
def test_undoing_either_half_of_a_correction_takes_back_both(queue, half, as_released):
    correct(queue, CELLO.key, relation="PartOf")
    if as_released:
        queue.write("MATCH (decision:KbcDecision) REMOVE decision.correction")
    accept(queue, BANJO.key)
    undo(queue, half.key)
    assert statuses(queue) == dict.fromkeys(QUEUE, "pending") | {BANJO: "accepted"}


def test_correcting_again_leaves_one_fact(queue):
    def facts():
        return [triple for triple, status in decided(queue).items() if status == "accepted"]

    for right in (PART, HAS, PART):
        correct(queue, CELLO.key, relation=right.relation)
        assert facts() == [right]
    assert correct(queue, CELLO.key, relation="PartOf").changed == []
    with pytest.raises(ConflictError, match="accepted by first"):
        correct(queue, CELLO.key, relation="MadeOf", reviewer="second")
    assert facts() == [PART]
    undo(queue, CELLO.key)
    assert facts() == [HAS]
    correct(queue, CELLO.key, relation="PartOf", reviewer="second", overrule=True)
    assert facts() == [PART]


def test_a_correction_to_a_rejected_fact_decides_neither_half(queue):
    correct(queue, CELLO.key, relation="PartOf")
    reject(queue, PART.key, overrule=True, reviewer="second")
    undo(queue)
    with pytest.raises(ConflictError, match="rejected by second"):
        correct(queue, CELLO.key, relation="PartOf")
    assert decided(queue) == {PART: "rejected"}


@pytest.mark.parametrize("earlier", [accept, reject])
def test_a_note_on_an_overruling_accept_is_kept_once(queue, earlier):
    earlier(queue, BANJO.key, reviewer="second")
    for _ in range(2):
        accept(queue, BANJO.key, note="checked", overrule=True)
    assert [one.note for one in kbcomplete.history(queue)] == ["checked", None]
