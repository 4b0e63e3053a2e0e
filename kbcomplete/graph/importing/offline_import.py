"""Fill an empty managed database with Neo4j's offline importer."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
from pyarrow import csv

from kbcomplete.facts import concept_name
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.schema import SCHEMA_VERSION
from kbcomplete.server.managed import ManagedServer
from kbcomplete.server.store import ARRAY_DELIMITER, StoreCommand, importing
from kbcomplete.util.files import scratch_folder
from kbcomplete.util.sequences import batches


def import_offline(server: ManagedServer, assertions: Assertions, digest: str, source: str) -> None:
    with scratch_folder(server.neo4j_home, "import") as scratch:
        server.replace_store(write_tables(scratch, assertions, digest, source))


def write_tables(folder: Path, assertions: Assertions, digest: str, source: str) -> StoreCommand:
    """Write the importer's CSV files into `folder`, and return the command that imports them.

    The files include the schema's version and a `KbcLoad` node. That load is marked as unfinished,
    since the new store has no indexes yet.
    """

    def table(name: str, parts: Iterable[Mapping[str, Any]]) -> Path:
        with (path := folder / f"{name}.csv").open("wb") as file:
            for number, part in enumerate(parts):
                if not number:
                    file.write(f"{','.join(part)}\n".encode())
                csv.write_csv(pyarrow.table(part), file, csv.WriteOptions(include_header=False))
        return path

    uris = assertions.uris
    concepts = {
        "id:ID": np.arange(len(uris)),
        "uri": uris,
        "name": list(map(concept_name, uris)),
        ":LABEL": ["Concept"] * len(uris),
    }
    schema = {"name": ["kbcomplete"], "version:long": [SCHEMA_VERSION], ":LABEL": ["KbcSchema"]}
    load = {
        "digest": [digest],
        "source": [source],
        "finished:boolean": [False],
        ":LABEL": ["KbcLoad"],
    }
    types = pyarrow.array([relation.name for relation in assertions.relations])
    columns = list(zip(*assertions.provenances, strict=True))
    lists = (
        [ARRAY_DELIMITER.join(map(str, one)) or None for one in column] for column in columns[3:]
    )
    names = ("weight:double", "dataset", "license", "sources:string[]")
    list_names = ("weights:double[]", "datasets:string[]", "licenses:string[]")
    arrays = [*map(pyarrow.array, columns[:3]), *(pyarrow.array(one, "string") for one in lists)]
    details = dict(zip(names + list_names, arrays, strict=True))
    facts = (
        {":START_ID": heads, ":END_ID": tails, ":TYPE": types.take(relations)}
        | {name: column.take(provenances) for name, column in details.items()}
        for relations, heads, tails, provenances in map(
            np.transpose, batches(assertions.columns.T, 200_000)
        )
    )
    nodes = {"concepts": concepts, "schema": schema, "load": load}
    return importing([table(name, [part]) for name, part in nodes.items()], [table("facts", facts)])
