"""Run a function on each shard of a corpus, on this machine's cores or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from kbcomplete.errors import InputError, ModelError, ServerError

Result = TypeVar("Result")
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
#: This many shards are in flight for each worker thread, so the corpus is never sent whole.
_SHARDS_A_THREAD = 3
#: A process that parses takes most of a gigabyte.
_MOST_PROCESSES = 8


class ShardMap(Protocol):
    def __call__(
        self, function: Callable[..., Result], shards: Iterable[Any], *shared: Any
    ) -> Iterator[Result]:
        """Yield `function(shard, *shared)` for each shard, in the order of the shards."""


def locally(
    function: Callable[..., Result], shards: Iterable[Any], *shared: Any
) -> Iterator[Result]:
    return (function(shard, *shared) for shard in shards)


def on_all_cores(
    function: Callable[..., Result], shards: Iterable[Any], *shared: Any
) -> Iterator[Result]:
    """Run in other processes, which end with the last shard to give their memory back."""
    from joblib import cpu_count
    from joblib.externals.loky import ProcessPoolExecutor

    workers = min(cpu_count(), _MOST_PROCESSES)
    if workers == 1:
        yield from locally(function, shards, *shared)
        return
    pool = ProcessPoolExecutor(workers, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    try:
        yield from _in_order((pool.submit(function, one, *shared) for one in shards), workers)
    except BrokenExecutor as error:
        raise ModelError(
            "A process that parses the corpus was killed, most likely for lack of memory. "
            "LOKY_MAX_CPU_COUNT=1 parses in one process."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def shard_map(scheduler: str | None, *, is_slow: bool = False) -> Iterator[ShardMap]:
    """Provide a `ShardMap` that runs on the Dask cluster at `scheduler`, or else on this machine.

    There, only work that `is_slow` repays the seconds that starting more processes takes.
    """
    if scheduler is None:
        yield on_all_cores if is_slow else locally
        return
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "A scheduler needs Dask: pip install '.[cluster]' in kbcomplete's folder."
        ) from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServerError(f"Cannot reach the Dask scheduler at {scheduler}: {error}") from error

    def remotely(
        function: Callable[..., Result], shards: Iterable[Any], *shared: Any
    ) -> Iterator[Result]:
        # Shared values go as tasks, not by `scatter`, so that the scheduler can recreate them
        # when a worker dies.
        sent = [client.submit(_itself, one, pure=False) for one in shared]
        futures = (client.submit(function, shard, *sent, pure=False) for shard in shards)
        return _in_order(futures, sum(client.nthreads().values()))

    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            yield remotely
        except (
            distributed.KilledWorker,
            distributed.CancelledError,
            ImportError,
            OSError,
        ) as error:
            raise ServerError(
                f"The cluster at {scheduler} failed ({error}). It needs workers that have this "
                "release of kbcomplete."
            ) from error


def _in_order(futures: Iterator[Any], threads: int) -> Iterator[Any]:
    """Yield the results of futures, drawing new ones only as fast as the threads finish them."""
    running: deque[Any] = deque()
    for future in futures:
        running.append(future)
        if len(running) > _SHARDS_A_THREAD * threads:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _itself(value: Any) -> Any:
    return value
