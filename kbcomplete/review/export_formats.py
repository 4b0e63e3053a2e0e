"""Write mined facts as ConceptNet assertions, JSON Lines, CSV or N-Triples."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO
from urllib.parse import quote

from kbcomplete.facts import Triple
from kbcomplete.graph.importing.assertion_lines import assertion_line, assertion_uri
from kbcomplete.relations import RelationSet
from kbcomplete.util.plain_text import as_row, write_csv

Row = dict[str, Any]

CREDIT = (
    "Mined with kbcomplete from ConceptNet 5 (https://conceptnet.io), the work of the Commonsense "
    "Computing Initiative and its contributors, under CC BY-SA 4.0."
)
#: The empty column that the reviewer fills in comes first, and columns of long text come later.
SHEET_COLUMNS = (
    *("decision", "head", "relation", "tail", "confidence", "note", "support", "evidence", "paths"),
    *("key", "status", "reviewer", "decided_at", "corrects", "run", "corpus", "model"),
    *("license", "credit", "basis", "sources", "audit"),
)

_CONCEPTNET = "http://api.conceptnet.io"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_TERMS = "http://purl.org/dc/terms/"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_OWN = "urn:kbcomplete:"
_NOT_IN_IRI = re.compile(r'[\s\x00-\x1f\x7f-\x9f<>"{}|^`\\\[\]]|%(?![0-9A-Fa-f]{2})')


def _triple(row: Row) -> Triple:
    return Triple(row["head"], row["relation"], row["tail"])


def _write_conceptnet(file: TextIO, rows: Iterable[Row], relations: RelationSet) -> None:
    for row in rows:
        triple = _triple(row)
        wording = relations.named(triple.relation).wording
        source = {
            "process": "/s/process/kbcomplete",
            "activity": f"/s/activity/kbcomplete/{row['run'] or 'by_hand'}",
            "contributor": f"/s/contributor/kbcomplete/{quote(row['reviewer'], safe='')}",
        }
        details = {
            "dataset": "/d/kbcomplete",
            "license": row["license"],
            "sources": [source],
            "surfaceEnd": triple.tail,
            "surfaceStart": triple.head,
            "surfaceText": f"[[{triple.head}]] {wording} [[{triple.tail}]]",
            "weight": 1.0,
            **({"audit": row["audit"]} if row["audit"] else {}),
            **{
                name: row[name]
                for name in ("confidence", "corpus", "decided_at", "credit", "basis")
            },
        }
        file.write(assertion_line(triple, details))


def _write_jsonl(file: TextIO, rows: Iterable[Row], relations: RelationSet) -> None:
    file.writelines(json.dumps(row, default=as_row) + "\n" for row in rows)


def _write_sheet(file: TextIO, rows: Iterable[Row], relations: RelationSet) -> None:
    file.write("\ufeff")  # without this mark, Excel decodes the file in the local code page
    write_csv(file, SHEET_COLUMNS, (row | {"decision": None} for row in rows))


def _write_ntriples(file: TextIO, rows: Iterable[Row], relations: RelationSet) -> None:
    for number, row in enumerate(rows):
        if row["credit"] and not number:
            file.write(f"# {row['credit']}\n")
        triple = _triple(row)
        parts, statement = list(map(_iri, triple.uris)), _iri(assertion_uri(triple))
        file.write(f"{' '.join(parts)} .\n")
        file.writelines(
            f"{statement} <{name}> {value} .\n" for name, value in _provenance(row, parts)
        )


def _provenance(row: Row, parts: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the predicates and objects that give a fact's provenance, by RDF reification."""
    yield f"{_RDF}type", f"<{_RDF}Statement>"
    for role, part in zip(("subject", "predicate", "object"), parts, strict=True):
        yield _RDF + role, part
    if row["license"]:
        yield f"{_TERMS}license", "<https://creativecommons.org/licenses/by-sa/4.0/>"
        yield f"{_TERMS}rights", _literal(row["credit"])
    yield f"{_TERMS}contributor", _literal(row["reviewer"])
    yield f"{_TERMS}dateAccepted", f"{_literal(row['decided_at'])}^^<{_XSD}dateTime>"
    for name in row["corpus"]:
        yield f"{_TERMS}source", _literal(name)
    if row["run"]:
        yield f"{_OWN}run", _literal(row["run"])
    if row["audit"]:
        yield f"{_OWN}audit", _literal(row["audit"])
    yield f"{_OWN}basis", _literal(row["basis"])
    yield f"{_OWN}confidence", f"{_literal(row['confidence'])}^^<{_XSD}double>"


def _iri(uri: str) -> str:
    """Return the IRI for a ConceptNet URI, escaping only what an IRI may not hold.

    The rest is left unchanged, so that the export joins with ConceptNet's own data.
    """
    start, mark, rest = _NOT_IN_IRI.sub(lambda match: quote(match[0]), uri).partition("#")
    return f"<{_CONCEPTNET}{start}{mark}{rest.replace('#', '%23')}>"


def _literal(value: object) -> str:
    # Every escape that JSON writes here is also valid in N-Triples.
    return json.dumps(str(value), ensure_ascii=False)


WRITERS: dict[str, Callable[[TextIO, Iterable[Row], RelationSet], None]] = {
    "conceptnet": _write_conceptnet,
    "jsonl": _write_jsonl,
    "csv": _write_sheet,
    "ntriples": _write_ntriples,
}
