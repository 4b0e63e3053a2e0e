"""Download the Neo4j jars that jars.lock pins into a cache that all homes share."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kbcomplete.errors import InputError, ServerError
from kbcomplete.util.files import locked
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.progress import log, progress_bar

LOCK_FILE = Path(__file__).with_name("jars.lock")


class Jar(NamedTuple):
    """One line of jars.lock."""

    sha256: str
    size: int
    #: The path within a Maven repository.
    path: PurePosixPath


def jar_folder() -> Path:
    """Return the folder that holds every pinned jar, after fetching any that are missing."""
    pins = LOCK_FILE.read_text()
    folder = cache_folder(f"neo4j-{hashlib.sha256(pins.encode()).hexdigest()[:12]}")
    jars = [
        Jar(sha256, int(size), PurePosixPath(path))
        for sha256, size, path in map(str.split, pins.splitlines())
    ]
    with locked(folder / "fetch.lock", "fetching Neo4j"):
        missing = [jar for jar in jars if not _is_whole(folder / jar.path.name, jar.size)]
        if missing:
            _fetch(missing, folder)
    return folder


def _is_whole(file: Path, size: int) -> bool:
    # Checking the size is enough, since a jar gets its name only after its checksum has passed.
    return file.is_file() and file.stat().st_size == size


def _fetch(jars: list[Jar], folder: Path) -> None:
    from jgo.constants import MAVEN_CENTRAL_URL

    from kbcomplete.util.download import download

    repository = (os.environ.get("KBC_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")
    total = sum(jar.size for jar in jars)
    log.info("Fetching Neo4j Community (GPL-3.0, %d MB) into %s.", total / 1e6, folder)

    def fetch(jar: Jar) -> int:
        url = f"{repository}/{jar.path}"
        download(url, folder / jar.path.name, jar.sha256, show_progress=False)
        return jar.size

    try:
        with ThreadPoolExecutor(8) as pool, progress_bar("Fetching Neo4j", total, "B") as bar:
            for size in pool.map(fetch, jars):
                bar.update(size)
    except InputError as error:
        raise ServerError(f"{error} KBC_MAVEN_URL can name a Maven mirror.") from error
