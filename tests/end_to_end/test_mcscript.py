"""`kbc reproduce mcscript`."""

import pytest
from helpers import jsonl, kbc

import kbcomplete
from kbcomplete.reproduce.mcscript import experiments
from kbcomplete.reproduce.mcscript.systems import SYSTEMS


def test_the_regression_reaches_the_papers_figure_with_no_graph(real_data, tmp_path):
    options = ["--data", real_data / "mcscript", "--system", "lr", "--format", "jsonl"]
    (row,) = jsonl(kbc("reproduce", "mcscript", *options, "--home", tmp_path).stdout)
    assert row["low"] < row["paper_test"] == 79.66 < row["high"]
    standard_error = 100 * (0.7966 * (1 - 0.7966) / 2797) ** 0.5  # of 2,797 test questions
    assert row["test"] == pytest.approx(79.66, abs=1.96 * standard_error)
    assert row["dev"] == pytest.approx(row["paper_dev"], abs=1)
    assert [path.name for path in tmp_path.iterdir()] == ["experiments"]


@pytest.mark.long
def test_the_quick_form_runs_every_system_and_resumes(real_data, trained, monkeypatch):
    monkeypatch.setattr(experiments, "_QUICK_STORIES", {"train": 10, "dev": 3, "test": 3})
    options = {
        "systems": SYSTEMS,
        "quick": True,
        "news_vectors": real_data / "vectors/test_glove.txt",
    }
    monkeypatch.setattr("kbcomplete.reading.linked_corpus.FEWEST_FOR_TEXT", 10**6)  # so no training
    report = kbcomplete.reproduce_mcscript(trained, real_data / "mcscript", **options)
    assert tuple(row.system for row in report.systems) == SYSTEMS
    assert all(row.low <= row.test <= row.high for row in report.systems)
    assert [len(table) for table in (report.types, report.counts, report.words)] == [14, 9, 36]
    assert {row.subset for row in report.knowledge} == {"all", "commonsense", "text"}
    assert kbcomplete.list_candidates(trained) == []
    monkeypatch.delattr(experiments, "train_member")
    assert kbcomplete.reproduce_mcscript(trained, real_data / "mcscript", **options) == report
