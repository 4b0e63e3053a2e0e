"""Find the reviewer's name, under which decisions are recorded."""

import getpass
import os


def reviewer_name(given: str | None = None) -> str:
    """Return `given`, or else `KBC_REVIEWER`, or else the user's login name."""
    return given or os.environ.get("KBC_REVIEWER") or getpass.getuser()
