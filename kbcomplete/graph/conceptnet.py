"""ConceptNet's assertion files."""

import codecs
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from kbcomplete.errors import InputError
from kbcomplete.facts import RELATION_NUMBERS, Triple
from kbcomplete.files import read_lines
from kbcomplete.places import StrPath

OTHER_LANGUAGE = "in another language"
EXTERNAL_LINK = "links to other sites (ExternalURL)"
DBPEDIA = "deprecated dbpedia relations"
SELF_LOOP = "from a term to itself"
MERGED = "repeats of a fact, once senses are merged"

_RELATIONS = {f"/r/{name}".encode(): name for name in RELATION_NUMBERS}


class _Details(msgspec.Struct, gc=False):
    weight: float = 1.0
    dataset: str = ""
    license: str = ""
    sources: list[dict[str, str] | str] = []


_DETAILS = msgspec.json.Decoder(_Details)


def _decode_details(field: bytes) -> _Details:
    if field.startswith(b'"'):  # pandas and spreadsheets quote the JSON when they save a subset
        field = field[1:].removesuffix(b'"').replace(b'""', b'"')
    return _DETAILS.decode(field)


class Provenance(NamedTuple):
    weight: float
    dataset: str
    license: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class Assertions:
    """A file's facts, with senses merged into their terms."""

    #: Relation, then the URIs of head and tail.
    facts: dict[str, dict[tuple[str, str], Provenance]]
    #: Every concept, sorted, so that ids do not depend on the order of the rows.
    uris: list[str]
    skipped: dict[str, int]

    @classmethod
    def of(cls, triples: Iterable[tuple[str, str, str]]) -> "Assertions":
        """From the head's URI, the relation and the tail's URI."""
        facts: dict[str, dict[tuple[str, str], Provenance]] = {}
        unstated = Provenance(1.0, "", "", ())
        for head, relation, tail in triples:
            facts.setdefault(relation, {})[head, tail] = unstated
        return cls(facts, _concepts_of(facts), {})

    def __len__(self) -> int:
        return sum(map(len, self.facts.values()))

    @property
    def rows(self) -> int:
        return len(self) + sum(self.skipped.values())

    def digest(self) -> str:
        """Names the set of triples, whatever file they came in."""
        digest = hashlib.sha256()
        for relation in sorted(self.facts):
            pairs = sorted(map("\t".join, self.facts[relation]))
            digest.update("\n".join([relation, *pairs, ""]).encode())
        return digest.hexdigest()[:16]


class _Terms(dict[bytes, str]):
    """A sense's URI to its term's, one string for each term."""

    def __missing__(self, sense: bytes) -> str:
        _, _, language, term, *_ = sense.rstrip().split(b"/", 4)
        if not term:
            raise ValueError("a concept has no term")
        plain = b"/c/%b/%b" % (language, term)
        uri = self[sense] = sense.decode() if sense == plain else self[plain]
        return uri


def read_assertions(path: StrPath, label: str, languages: tuple[str, ...]) -> Assertions:
    """Read and check the whole file, keeping facts with both ends in `languages`."""
    wanted = tuple(f"/c/{language}/".encode() for language in languages)
    facts: dict[str, dict[tuple[str, str], Provenance]] = {name: {} for name in RELATION_NUMBERS}
    skipped: Counter[str] = Counter()
    terms = _Terms()
    shared: dict[Provenance, Provenance] = {}  # most rows repeat a few of these
    number = 0
    last_row = (0, b"{}")
    try:
        for number, line in enumerate(read_lines(path, label), 1):
            fields = line.split(b"\t")
            if len(fields) != 5 or not fields[1].startswith(b"/r/"):
                if not line.removeprefix(codecs.BOM_UTF8).strip():
                    continue
                raise ValueError("expected five tab-separated fields, the second a /r/ relation")
            _, relation_uri, start, end, details = fields
            last_row = (number, details)
            relation = _RELATIONS.get(relation_uri.rstrip())
            if relation is None:
                skipped[_why_unknown(relation_uri.rstrip())] += 1
            elif not (start.startswith(wanted) and end.startswith(wanted)):
                if not (start.startswith(b"/c/") and end.startswith(b"/c/")):
                    raise ValueError("the third and fourth fields must be /c/ concepts")
                skipped[OTHER_LANGUAGE] += 1
            elif (pair := (terms[start], terms[end]))[0] == pair[1]:
                skipped[SELF_LOOP] += 1
            else:
                provenance = _provenance(details)
                if earlier := facts[relation].get(pair):
                    skipped[MERGED] += 1
                    provenance = _merged(earlier, provenance)
                facts[relation][pair] = shared.setdefault(provenance, provenance)
        # A plain file can be cut inside a row that would have been skipped.
        number, details = last_row
        _decode_details(details)
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(
            f"{label}, line {number}: not a ConceptNet assertion ({error}). The file is "
            "truncated, or is not in the format of conceptnet-assertions-5.7.0.csv."
        ) from error
    facts = {relation: pairs for relation, pairs in facts.items() if pairs}
    if not facts:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        raise InputError(
            f"{label} has no facts in the language {', '.join(languages)}: "
            + (f"its rows are {reasons}. See --language." if skipped else "it is empty.")
        )
    return Assertions(facts, _concepts_of(facts), dict(skipped.most_common()))


def assertion_uri(triple: Triple) -> str:
    head, relation, tail = triple.uris
    return f"/a/[{relation}/,{head}/,{tail}/]"


def assertion_line(triple: Triple, details: Mapping[str, object]) -> str:
    head, relation, tail = triple.uris
    return "\t".join([assertion_uri(triple), relation, head, tail, json.dumps(details)]) + "\n"


def _concepts_of(facts: dict[str, dict[tuple[str, str], Provenance]]) -> list[str]:
    return sorted({uri for pairs in facts.values() for pair in pairs for uri in pair})


def _why_unknown(relation_uri: bytes) -> str:
    if relation_uri == b"/r/ExternalURL":
        return EXTERNAL_LINK
    if relation_uri.startswith(b"/r/dbpedia/"):
        return DBPEDIA
    return f"with the unknown relation {relation_uri.decode()!r}"


def _provenance(details_json: bytes) -> Provenance:
    details = _decode_details(details_json)
    sources = {
        uri
        for source in details.sources
        for uri in ([source] if isinstance(source, str) else source.values())
    }
    return Provenance(details.weight, details.dataset, details.license, tuple(sorted(sources)))


def _merged(one: Provenance, other: Provenance) -> Provenance:
    """The heavier row speaks for both, and the sources of both keep their credit."""
    return max(one, other)._replace(sources=tuple(sorted({*one.sources, *other.sources})))
