"""Provide the logger and the progress bars, both of which write to standard error."""

import logging
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("kbcomplete")


def progress_bar(description: str, total: float | None, unit: str) -> "tqdm[Any]":
    """Return a progress bar that shows only on a terminal, and disappears when it is closed."""
    from tqdm import tqdm

    return tqdm(
        desc=description, total=total, unit=unit, unit_scale=True, leave=False, disable=None
    )
