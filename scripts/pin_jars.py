"""Rewrite kbcomplete/server/jars.lock from Maven's resolution of a Neo4j release.

python scripts/pin_jars.py 5.26.30 5.24.0     # the server's version, the Browser's
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

LOCK = Path(__file__).parents[1] / "kbcomplete" / "server" / "jars.lock"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>kbcomplete</groupId><artifactId>server</artifactId><version>1</version><dependencies>
<dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId>
<version>{server}</version></dependency>
<dependency><groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId>
<version>{browser}</version></dependency>
</dependencies></project>"""
RESOLVE = (
    "mvn -q -B dependency:copy-dependencies -DincludeScope=runtime"
    " -Dmdep.useRepositoryLayout=true -DoutputDirectory=jars"
)


def main(server: str, browser: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(POM.format(server=server, browser=browser))
        subprocess.run(RESOLVE.split(), cwd=scratch, check=True)
        root = Path(scratch, "jars")
        LOCK.write_text(
            "".join(
                f"{hashlib.sha256(jar.read_bytes()).hexdigest()} {jar.stat().st_size} "
                f"{jar.relative_to(root).as_posix()}\n"
                for jar in sorted(root.rglob("*.jar"))
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
