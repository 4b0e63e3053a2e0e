"""Build the managed server's data folder with Neo4j's offline admin tool."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kbcomplete.errors import ServerError
from kbcomplete.server.class_archive import archive_flags
from kbcomplete.server.config import Ports, write_config
from kbcomplete.server.java import java_command, java_environment
from kbcomplete.util.files import scratch_folder

ARRAY_DELIMITER = "\x1f"


class StoreCommand(NamedTuple):
    """A command of Neo4j's admin tool that fills a new store, and the files that it consumes."""

    arguments: list[str]
    files: Sequence[Path]


def importing(nodes: Sequence[Path], relationships: Sequence[Path]) -> StoreCommand:
    """Return the admin command that imports these CSV files into a new store."""
    arguments = [
        *("database", "import", "full", "neo4j", "--id-type=integer"),
        f"--array-delimiter=U+{ord(ARRAY_DELIMITER):04X}",
        "--max-off-heap-memory=1g",
        *(f"--nodes={file.name}" for file in nodes),
        *(f"--relationships={file.name}" for file in relationships),
    ]
    return StoreCommand(arguments, [*nodes, *relationships])


def build_store(staging: Path, password: str, filling: StoreCommand | None) -> Path:
    """Build a data folder below `staging`, with this password and content, and return it."""
    shutil.rmtree(staging, ignore_errors=True)
    write_config(staging, Ports(0, 0))
    # The admin tool reads arguments from a file named after an @, which keeps the password out of
    # the process list. It splits that file as a shell would, so the password is quoted.
    escaped = password.replace("\\", "\\\\").replace('"', '\\"')
    (staging / "password").write_text(f'-- "{escaped}"', encoding="utf-8")
    jobs = [["dbms", "set-initial-password", "@password"]]
    if filling:
        # The importer reads file names as patterns, so they must not include the user's path.
        for file in filling.files:
            shutil.move(file, staging)
        jobs.append(filling.arguments)
    admin = admin_tool()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda arguments: run_admin(admin, arguments, staging), jobs))
    return staging / "data"


def reset_accounts(data: Path, password: str) -> None:
    """Give a stopped server's data folder a new password, and leave its graph alone.

    Accounts live in the `system` database, which Neo4j makes anew if it is missing. The old one
    is moved aside, as it may hold accounts that the user added.
    """
    with scratch_folder(data.parent, "staging") as scratch:
        fresh = build_store(scratch / "new", password, None)
        aside = Path(tempfile.mkdtemp(prefix="replaced-accounts-", dir=data))
        for part in ("databases/system", "transactions/system", "dbms"):
            with suppress(FileNotFoundError):
                (data / part).rename(aside / part.partition("/")[0])
        (fresh / "dbms").rename(data / "dbms")


def admin_tool() -> list[str]:
    """Return the command line that starts Neo4j's admin tool."""
    return java_command([*archive_flags(), "org.neo4j.cli.AdminTool"])


def run_admin(admin: list[str], arguments: list[str], neo4j_home: Path) -> None:
    """Run the admin tool in `neo4j_home`, and raise `ServerError` with its output if it fails."""
    finished = subprocess.run(
        admin + arguments,
        cwd=neo4j_home,
        env=java_environment(neo4j_home),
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
