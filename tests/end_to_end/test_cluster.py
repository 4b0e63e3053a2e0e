import subprocess
import sys

import distributed
import pytest
from helpers import write

import kbcomplete
from kbcomplete.demo import CAPTIONS
from kbcomplete.reading import cluster, cooccurrence, linked_corpus


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, and two workers that nothing restarts."""
    file = tmp_path / "scheduler.json"

    def start(kind, *options):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", kind, *local, "--scheduler-file", file, *options]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with distributed.Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


@pytest.mark.long
def test_a_cluster_finds_what_one_process_does_even_if_a_worker_is_killed(
    trained, dask, tmp_path, monkeypatch
):
    client, workers = dask
    corpus = write(tmp_path / "a.txt", CAPTIONS.read_text() + "\nThe kazoo makes music." * 6)

    def mined(**options):
        return kbcomplete.mine(
            trained, corpus, min_confidence=0, dry_run=True, **options
        ).candidates

    local = mined()
    assert any(one.proposed for one in local)
    monkeypatch.setattr(cooccurrence, "_SHARD_SENTENCES", 5)
    assert mined(scheduler=client.scheduler.address) == local
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    merge = linked_corpus.merge_counts

    def kill_after_the_first(parts):
        yield next(parts)
        workers[0].kill()
        yield from parts

    monkeypatch.setattr(
        linked_corpus, "merge_counts", lambda parts: merge(kill_after_the_first(parts))
    )
    assert mined(scheduler=client.scheduler.address) == local
    assert len(client.nthreads()) == 1


def test_a_scheduler_that_is_not_there(trained, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with pytest.raises(kbcomplete.ServerError, match="Cannot reach the Dask scheduler"):
        kbcomplete.mine(trained, CAPTIONS, scheduler="tcp://127.0.0.1:1")
