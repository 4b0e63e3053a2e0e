"""Keep Neo4j's classes in a Java class archive, from which a server starts sooner.

While there is no archive, a server lists the classes that it loads. Once it has stopped, this
module runs as a process of its own and builds the archive from that list, so that nobody waits.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kbcomplete.server.java import find_java, java_command, java_environment, server_jars
from kbcomplete.server.processes import DETACHED
from kbcomplete.util.files import replacing
from kbcomplete.util.folders import cache_folder

#: The list's name in the server's working folder.
_CLASS_LIST = "loaded-classes.txt"
#: A server loads this class for its first query. An archive is not made from a list without it,
#: since the first query takes as long as the start.
_FIRST_QUERY = b"org/neo4j/bolt/tx/statement/StatementImpl"
#: Java writes longer lines than it can read, for lambdas with many arguments.
_LONGEST_LINE = 4000


def archive_flags(*, may_list: bool = False) -> list[str]:
    """Return Java's flags to use the archive. With `may_list`, a missing one is prepared for."""
    if (archive := _archive_file()).exists():
        # Java runs without an archive that it cannot use, and need not say so.
        return [f"-XX:SharedArchiveFile={archive}", "-Xlog:cds*=off"]
    return [f"-XX:DumpLoadedClassList={_CLASS_LIST}"] if may_list else []


def build_in_background(neo4j_home: Path) -> None:
    """Start building the archive, if the stopped server of this home left a list for it."""
    listed = neo4j_home / _CLASS_LIST
    # The archive only saves time, so a full disk or a cache that is read-only is no error.
    with suppress(OSError):
        classes = listed.read_bytes()
        listed.unlink()
        if _FIRST_QUERY in classes and not (archive := _archive_file()).exists():
            with replacing(archive.with_suffix(".txt")) as draft:
                # A server that was killed leaves half a line at the end.
                lines = classes.splitlines(keepends=True)[:-1]
                draft.write_bytes(b"".join(one for one in lines if len(one) < _LONGEST_LINE))
            silent = subprocess.DEVNULL
            command = [sys.executable, "-m", __name__]
            subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, **DETACHED)


def _archive_file() -> Path:
    """Return the archive's path. Java accepts one only for the very files that it was made from."""
    files = [Path(find_java()).resolve(), *server_jars()]
    identity = repr([(os.fsencode(file), file.stat().st_mtime_ns) for file in files])
    return cache_folder("classes") / f"{hashlib.sha256(identity.encode()).hexdigest()[:12]}.jsa"


def _build() -> None:
    """Build the archive from the list beside it, and delete those of other Javas and jars."""
    archive = _archive_file()
    with suppress(Timeout), FileLock(archive.with_name("build.lock"), blocking=False):
        if archive.exists():
            return
        with replacing(archive) as draft:
            flags = [f"-XX:SharedClassListFile={archive.with_suffix('.txt')}", "-Xshare:dump"]
            command = java_command([*flags, f"-XX:SharedArchiveFile={draft}"])
            subprocess.run(command, env=java_environment(archive.parent), check=True)
            # Java makes the file read-only.
            shutil.copymode(archive.with_suffix(".txt"), draft)
        for file in {*archive.parent.glob("*.jsa"), *archive.parent.glob("*.txt")} - {archive}:
            file.unlink()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    _build()
