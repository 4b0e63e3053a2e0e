"""Detach, inspect and end processes that outlive the command which starts them."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

#: Arguments for `Popen` that let the child survive a Ctrl-C and the closing of the terminal.
DETACHED: dict[str, Any]
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    DETACHED = {"start_new_session": True}


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def works_in(process: psutil.Process, folder: Path | None = None) -> bool:
    """Say whether the process's working folder still exists, and is `folder` if that is given."""
    # Linux keeps a link to the folder itself. Its name alone could by now be another folder's.
    working = Path(f"/proc/{process.pid}/cwd" if sys.platform == "linux" else process.cwd())
    try:
        return working.samefile(folder or process.cwd())
    except OSError:
        return False


def end_process(process: psutil.Process, grace_seconds: float) -> None:
    """Ask a process to end, kill it after `grace_seconds`, and wait until it is gone."""
    deadline = time.monotonic() + grace_seconds
    with suppress(psutil.NoSuchProcess):
        if grace_seconds:
            process.terminate()
        while is_alive(process):
            if time.monotonic() >= deadline:
                process.kill()
            time.sleep(0.05)
