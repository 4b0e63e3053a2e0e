"""Keep PyTorch's threads from waiting on each other when other work shares the processor."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_POLICY = "OMP_WAIT_POLICY"


@contextmanager
def idle_threads_sleeping() -> Iterator[None]:
    """Make PyTorch's idle threads sleep, if it is first imported within the block.

    By default they spin, and so use up the time that a descheduled thread needs to catch up. OpenMP
    reads its policy from the environment once, as it is loaded. A user's own choice stands.
    """
    if _POLICY in os.environ or "torch" in sys.modules:
        yield
        return
    os.environ[_POLICY] = "PASSIVE"
    try:
        yield
    finally:
        os.environ.pop(_POLICY, None)
