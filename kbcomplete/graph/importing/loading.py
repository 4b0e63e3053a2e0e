"""Load ConceptNet: fetch the file, check all of it, then write it offline or over Bolt."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kbcomplete.facts import concept_name
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.decided_facts import settle_all_facts
from kbcomplete.graph.decisions import adopt_edits
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.importing.bolt_import import import_over_bolt
from kbcomplete.graph.importing.conceptnet import read_assertions
from kbcomplete.graph.importing.offline_import import import_offline
from kbcomplete.graph.schema import create_schema, graph_state, record_relations, require_ours
from kbcomplete.server.managed import write_lock
from kbcomplete.util.files import scratch_folder
from kbcomplete.util.folders import StrPath, cache_folder
from kbcomplete.util.plain_text import file_name
from kbcomplete.util.progress import log
from kbcomplete.util.queries import cypher
from kbcomplete.util.sequences import batches

OFFICIAL_URL = (
    "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"
)
OFFICIAL_SHA256 = "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e"

#: With fewer facts than this, a load over Bolt takes less time than the server restart that the
#: offline importer needs.
RESTART_PAYS_FROM = 100_000


@dataclass(frozen=True)
class LoadReport:
    """The counts of what a load read, skipped and added."""

    source: str
    rows: int
    concepts: int
    facts: int
    new_facts: int
    #: How many rows gave no fact of their own, by reason.
    skipped: dict[str, int]
    #: "importer" or "bolt".
    method: str
    #: The relations that the load created.
    new_relations: list[str]


class Table(NamedTuple):
    """What a user's table holds besides its facts."""

    #: The datasets that its facts have.
    datasets: list[str]
    #: The external id and the description of some concepts, by URI. Either may be empty.
    described: Mapping[str, tuple[str, str]]


def load_conceptnet(
    graph: Graph,
    source: StrPath | None = None,
    *,
    languages: Sequence[str] = ("en",),
    share_database: bool = False,
) -> LoadReport:
    """Load an assertions file or URL; by default, ConceptNet 5.7.

    Nothing is written until the whole file has been checked. With `share_database`, a
    database that holds other data is accepted.
    """
    if graph.server is None:
        # The server is checked first, so that a wrong address does not cost a download.
        require_ours(graph, graph_state(graph), share_database=share_database)
    wanted = (languages,) if isinstance(languages, str) else tuple(languages)
    name, assertions = _read(source, wanted)
    return load_assertions(graph, assertions, name, share_database=share_database)


def load_assertions(
    graph: Graph,
    assertions: Assertions,
    name: str,
    table: Table | None = None,
    *,
    share_database: bool = False,
) -> LoadReport:
    """Write facts to the graph, and record the load under the source's `name`."""
    digest = assertions.digest()
    if table:
        # The same facts from two tables are two loads, as either can be unloaded.
        digest += "/" + hashlib.sha256(repr(table.datasets).encode()).hexdigest()[:8]
    graph.announce(f"Loading {len(assertions):,} facts into")
    with write_lock(graph.home):
        imported = _import_if_empty(graph, assertions, digest, name)
        before = graph_state(graph)
        require_ours(graph, before, share_database=share_database)
        # In an empty graph, the other indexes are built after the concepts are written, which is
        # quicker than updating them with every batch.
        create_schema(graph, ids_only=not before.concepts)
        if before.concepts and adopt_edits(graph):
            before = graph_state(graph)
        datasets = table and table.datasets
        graph.write(cypher("load/load_begin"), digest=digest, source=name, datasets=datasets)
        record_relations(graph, assertions.relations)
        if not imported:
            import_over_bolt(graph, assertions, digest, before)
        for part in batches(list(table.described.items()) if table else []):
            uris, details = zip(*part, strict=True)
            names = list(map(concept_name, uris))
            graph.write(cypher("concepts/propose_concepts"), uris=uris, names=names)
            ids, texts = ([one or None for one in column] for column in zip(*details, strict=True))
            graph.write(
                cypher("load/describe_concepts"), uris=uris, external_ids=ids, descriptions=texts
            )
        if before.candidates:
            settle_all_facts(graph, accepted=False)
        symmetric = [relation.name for relation in before.relations if relation.symmetric]
        graph.write(cypher("load/settle_load"), symmetric=symmetric)
        graph.write(cypher("load/load_finish"), digest=digest)
        new_facts = graph_state(graph).facts - (0 if imported else before.facts)
    return LoadReport(
        name,
        assertions.rows,
        len(assertions.uris),
        len(assertions),
        new_facts,
        assertions.skipped,
        "importer" if imported else "bolt",
        [one.name for one in assertions.relations.own if one.name not in before.relations.numbers],
    )


def _read(source: StrPath | None, languages: tuple[str, ...]) -> tuple[str, Assertions]:
    """Return the name and the facts of a file or URL. None means the official ConceptNet file."""
    if source is not None and not str(source).startswith(("http://", "https://")):
        return file_name(source), read_assertions(source, str(source), languages)
    from kbcomplete.util.download import download

    url = str(source or OFFICIAL_URL)
    name = Path(urlsplit(url).path).name or "download"
    downloads = cache_folder("downloads")
    # Only the official file is kept: without a checksum, a kept copy may be out of date.
    with scratch_folder(downloads, "download") as scratch:
        official = url == OFFICIAL_URL
        file = downloads / name if official else Path(scratch, "assertions")
        if not file.exists():
            log.info("Downloading %s.", name)
            download(url, file, OFFICIAL_SHA256 if official else None)
        return name, read_assertions(file, str(file) if official else name, languages)


def _import_if_empty(graph: Graph, assertions: Assertions, digest: str, name: str) -> bool:
    """Fill an empty managed graph with the offline importer if that pays. Say whether it did."""
    if graph.server is None:
        return False
    with graph.server.exclusively():
        if graph.server.has_store and (
            len(assertions) < RESTART_PAYS_FROM or graph_state(graph).nodes
        ):
            return False
        graph.close()
        import_offline(graph.server, assertions, digest, name)
    return True
