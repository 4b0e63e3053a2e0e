"""Progress bars and notes for the person who waits. Both go to standard error."""

import logging
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("kbcomplete")


def progress_bar(description: str, total: float | None, unit: str) -> "tqdm[Any]":
    """A bar that shows on a terminal only, and goes when it is done."""
    from tqdm import tqdm

    return tqdm(
        desc=description, total=total, unit=unit, unit_scale=True, leave=False, disable=None
    )
