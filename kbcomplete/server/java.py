"""Find a Java that Neo4j supports, and build the commands that run Neo4j's programs on it."""

import functools
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from kbcomplete.errors import ServerError
from kbcomplete.server.config import heap_mb
from kbcomplete.server.jars import jar_folder
from kbcomplete.util.progress import log

SUPPORTED_VERSIONS = (17, 21)
_FLAGS = (
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "-Dfile.encoding=UTF-8",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dlog4j2.disable.jmx=true",
    "-Djava.awt.headless=true",
    "-XX:+UseParallelGC",
)


@functools.cache
def find_java() -> str:
    """Return the path of the system's Java if Neo4j supports it, or else of a fetched Temurin."""
    java_home = os.environ.get("JAVA_HOME")
    in_java_home = java_home and shutil.which("java", path=Path(java_home, "bin"))
    for java in (in_java_home, shutil.which("java")):
        if java and _major_version(java) in SUPPORTED_VERSIONS:
            return java
    return _fetch_java()


def _major_version(java: str) -> int | None:
    answer = subprocess.run([java, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "(\d+)', answer.stderr)
    return int(version[1]) if version else None


def _fetch_java() -> str:
    import cjdk

    log.info("There is no Java 17 or 21 here, so Neo4j runs on a fetched Temurin 21.")
    try:
        # With an index that expires, cjdk needs the network to find the Java that it has already.
        home = cjdk.java_home(vendor="temurin-jre", version="21", index_ttl=math.inf)
        return str(home / "bin" / "java")
    except (cjdk.CjdkError, OSError) as error:
        raise ServerError(
            "Neo4j needs Java 17 or 21. None is installed, and fetching one failed "
            f"({error}). Install one (Debian: apt install openjdk-17-jre-headless; "
            "macOS: brew install --cask temurin@21), or point JAVA_HOME at it."
        ) from error


def server_jars() -> list[Path]:
    """Return Neo4j's jars in a fixed order. The Browser's is left out, as each home has its own."""
    return sorted({*jar_folder().glob("*.jar")} - {browser_jar()})


def browser_jar() -> Path:
    return next(jar_folder().glob("neo4j-browser-*.jar"))


def java_command(arguments: list[str]) -> list[str]:
    """Return a Java command line. It needs `java_environment`, which holds the classpath."""
    return [find_java(), f"-Xmx{heap_mb()}m", *_FLAGS, *arguments]


def java_environment(neo4j_home: Path, *last_jars: Path) -> dict[str, str]:
    """Return the variables for Neo4j's programs, with its jars and `last_jars` as the classpath."""
    # Variables such as NEO4J_CONF belong to some other installation of Neo4j.
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")
    }
    if sys.platform == "linux":
        environment["LC_ALL"] = "C.UTF-8"  # Java decodes file names by the locale.
    classpath = os.pathsep.join(map(str, [*server_jars(), *last_jars]))
    return environment | {"NEO4J_HOME": str(neo4j_home), "CLASSPATH": classpath}
