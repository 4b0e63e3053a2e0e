import csv
import io

import pytest
from helpers import decided, jsonl, kbc
from playwright.sync_api import expect
from web_pages import served

import kbcomplete
from kbcomplete import InputError, accept, audit, list_candidates, reject
from kbcomplete.graph.candidates import stored_candidates


def review(graph, report):
    """Decide on a sample as if the candidates were true down to a confidence of 0.3."""
    sampled = [one for one in list_candidates(graph) if one.key in report.sample]
    accept(graph, [one.key for one in sampled if one.confidence > 0.3])
    reject(graph, [one.key for one in sampled if one.confidence < 0.3])
    return sampled


def test_an_audit_from_its_sample_to_its_undo(dense, tmp_path):
    drawn = audit(dense, sample=60, seed=0, accept=True)
    assert (drawn.population, len(drawn.unreviewed), drawn.outcome) == (130, 60, None)
    sampled = review(dense, drawn)

    report = audit(dense, precision=0.75)
    assert (report.id, report.unreviewed, len(decided(dense))) == (drawn.id, [], 60)
    overall, *groups = report.rows
    assert (overall.reviewed, overall.true) == (60, sum(one.confidence > 0.3 for one in sampled))
    assert overall.low < 0.7 < overall.high
    for by in ("confidence", "relation"):
        assert sum(row.reviewed for row in groups if row.by == by) == 60
    pending = list_candidates(dense)
    assert report.offered == [one.key for one in pending[: len(report.offered)]]
    assert 30 < len(report.offered) < 70 and report.bound >= 0.75
    assert not audit(dense, precision=0.99).offered

    outcome = audit(dense, precision=0.75, accept=True).outcome
    assert sorted(one.key for one in outcome.changed) == sorted(report.offered)
    for name in ("a.jsonl", "a.csv", "a.tsv", "a.nt"):
        kbcomplete.export(dense, tmp_path / name)
        assert (tmp_path / name).read_text().count(report.id) == len(report.offered)
    assert audit(dense, sample=5).id != report.id
    kbcomplete.undo(dense)
    assert len(decided(dense)) == 60
    assert not dense.read("MATCH ()-[fact]->() WHERE fact.audit IS NOT NULL RETURN fact")


def test_what_an_audit_accepts_teaches_nothing(dense):
    def taught():
        ids = kbcomplete.concept_ids(dense, ["living room", "kitchen", "sofa"])
        edges = kbcomplete.Neo4jSampler(dense, hops=1, neighbours=[500]).sample(ids).edge_type
        feedback = {triple for triple, one in stored_candidates(dense).items() if one.is_feedback}
        return sorted(edges.tolist()), feedback

    review(dense, audit(dense, sample=60, seed=0))
    before = taught()
    assert audit(dense, precision=0.75, accept=True).outcome.changed
    assert taught() == before


def test_a_sample_that_was_accepted_in_bulk_vouches_for_nothing(dense):
    drawn = audit(dense, sample=10, seed=0, relations=["UsedFor"])
    accept(dense, min_confidence=0)
    kbcomplete.undo(
        dense,
        [one.key for one in list_candidates(dense, status="all") if one.key not in drawn.sample],
    )
    report = audit(dense, precision=0.1, relations=["used for"])
    assert (report.id, report.rows, report.offered) == (drawn.id, [], [])


def test_the_sample_is_reviewed_blind_on_the_page(dense, own_server_environment, new_tab):
    with served(
        "audit", "--sample", 30, "--precision", 0.7, "--yes", "--format", "jsonl"
    ) as command:
        tab, answers = new_tab(), []
        tab.on("response", lambda response: answers.append(response))
        tab.goto(command.address)
        sample = audit(dense).sample
        for key in sample:
            expect(tab.locator("article")).to_have_attribute("data-key", key)
            tab.keyboard.press("a")
        expect(tab.locator("main")).to_contain_text("Nothing here is left")
        assert not any("confidence" in one.text() for one in answers if "/api/" in one.url)
        tab.get_by_text("Finish").click()
        assert command.wait(60) == 0
        assert jsonl(command.stdout.readline())[0]["true"] == 30
    assert len(decided(dense)) == 130


def test_without_a_terminal_the_sample_is_printed_and_nothing_is_accepted_unasked(
    dense, own_server_environment
):
    printed = kbc("audit", "--sample", 40, "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert len(rows) == 40 and "confidence" not in rows[0]
    kbc("reject", "--redundant", *(row["key"] for row in rows))
    assert "--yes accepts them" in kbc("audit", "--precision", 0.8).stderr
    assert "best lower bound" in kbc("audit", "--precision", 0.99, "--yes").stderr
    assert len(decided(dense)) == 40


@pytest.mark.parametrize("options", [{"precision": 90}, {"sample": 0}, {"min_confidence": 1}])
def test_an_audit_that_cannot_be_made_is_refused(queue, options):
    with pytest.raises(InputError, match="audit"):
        audit(queue, **options)
