"""Keep Python's garbage collector from slowing down large imports."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Collect no garbage within the block, and then count all its objects as long-lived.

    Importing PyTorch and transformers makes a million objects that never die. Looking through them
    again and again takes a fifth of the import's time. A program that has paused the collector, or
    has frozen objects of its own, is left as it is.
    """
    if not gc.isenabled() or gc.get_freeze_count():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # Thawed objects join the oldest generation without being looked at.
        gc.freeze()
        gc.unfreeze()
        gc.enable()
