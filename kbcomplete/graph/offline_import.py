"""Filling an empty managed database with Neo4j's offline importer."""

import csv
from collections.abc import Iterable
from pathlib import Path

from kbcomplete.facts import concept_name
from kbcomplete.files import scratch_folder
from kbcomplete.graph.conceptnet import Assertions
from kbcomplete.graph.schema import SCHEMA_VERSION
from kbcomplete.server.managed import ManagedServer
from kbcomplete.server.store import ARRAY_DELIMITER, importing


def import_offline(server: ManagedServer, assertions: Assertions, digest: str, source: str) -> None:
    """The store is born with its version and an unfinished load, as it has no indexes yet."""
    ids = {uri: number for number, uri in enumerate(assertions.uris)}
    with scratch_folder(server.neo4j_home, "import") as scratch:

        def table(name: str, header: str, rows: Iterable[Iterable[object]]) -> Path:
            path = Path(scratch, f"{name}.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                file.write(header + "\n")
                csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
            return path

        concepts = table(
            "concepts",
            "id:ID,uri,name,:LABEL",
            ((number, uri, concept_name(uri), "Concept") for uri, number in ids.items()),
        )
        schema = table(
            "schema", "name,version:long,:LABEL", [("kbcomplete", SCHEMA_VERSION, "KbcSchema")]
        )
        load = table(
            "load", "digest,source,finished:boolean,:LABEL", [(digest, source, "false", "KbcLoad")]
        )
        facts = table(
            "facts",
            ":START_ID,:END_ID,:TYPE,weight:double,dataset,license,sources:string[]",
            (
                (ids[head], ids[tail], relation, *details, ARRAY_DELIMITER.join(sources))
                for relation, pairs in assertions.facts.items()
                for (head, tail), (*details, sources) in pairs.items()
            ),
        )
        server.replace_store(importing([concepts, schema, load], [facts]))
