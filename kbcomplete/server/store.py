"""Making the managed server's data folder with Neo4j's offline tools."""

import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kbcomplete.errors import ServerError
from kbcomplete.server.config import Ports, write_config
from kbcomplete.server.java import java_command, java_environment

ARRAY_DELIMITER = "\x1f"


def build_store(
    staging: Path, password_file: Path, nodes: Sequence[Path], relationships: Sequence[Path]
) -> Path:
    """Make a data folder below `staging`, filled from the importer's CSV files if any are given."""
    shutil.rmtree(staging, ignore_errors=True)
    write_config(staging, Ports(0, 0))
    # The @ keeps the password out of the process list.
    jobs = [["dbms", "set-initial-password", f"@{password_file}"]]
    if nodes:
        # The importer takes its file names for patterns, so it gets none with the user's path.
        for file in (*nodes, *relationships):
            shutil.move(file, staging)
        jobs.append(
            [
                *("database", "import", "full", "neo4j", "--id-type=integer"),
                f"--array-delimiter=U+{ord(ARRAY_DELIMITER):04X}",
                "--max-off-heap-memory=1g",
                *(f"--nodes={file.name}" for file in nodes),
                *(f"--relationships={file.name}" for file in relationships),
            ]
        )
    admin = java_command(["org.neo4j.cli.AdminTool"])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda arguments: _run(admin, arguments, staging), jobs))
    return staging / "data"


def _run(admin: list[str], arguments: list[str], staging: Path) -> None:
    finished = subprocess.run(
        admin + arguments,
        cwd=staging,
        env=java_environment(staging),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if finished.returncode:
        raise ServerError(
            f"Neo4j's `{' '.join(arguments[:2])}` failed, and the graph is as it was. "
            f"It said:\n{finished.stdout[-1500:]}"
        )
