"""Run a function on each shard of a corpus, in this process or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

from kbcomplete.errors import InputError, ServerError

Result = TypeVar("Result")
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60
#: This many shards are in flight for each worker thread, so the corpus is never sent whole.
_SHARDS_A_THREAD = 3


class ShardMap(Protocol):
    def __call__(
        self, function: Callable[..., Result], shards: Iterable[Any], *shared: Any
    ) -> Iterator[Result]:
        """Yield `function(shard, *shared)` for each shard, in the order of the shards."""


def locally(
    function: Callable[..., Result], shards: Iterable[Any], *shared: Any
) -> Iterator[Result]:
    return (function(shard, *shared) for shard in shards)


@contextmanager
def shard_map(scheduler: str | None) -> Iterator[ShardMap]:
    """Provide a `ShardMap` that runs on the Dask cluster at `scheduler`, or locally for None."""
    if scheduler is None:
        yield locally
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
        running: deque[Any] = deque()
        most = _SHARDS_A_THREAD * sum(client.nthreads().values())
        for shard in shards:
            running.append(client.submit(function, shard, *sent, pure=False))
            if len(running) > most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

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


def _itself(value: Any) -> Any:
    return value
