"""Who is deciding."""

import getpass
import os


def reviewer_name(given: str | None = None) -> str:
    return given or os.environ.get("KBC_REVIEWER") or getpass.getuser()
