"""Define triples and candidates, and convert between the names and the URIs of concepts."""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.relations import RELATIONS, RelationSet

ENGLISH_PREFIX = "/c/en/"
#: The bases of a candidate: a text says so, the models guess it, or a user gives it.
BASES = STATED, INFERRED, GIVEN = "stated", "inferred", "given"
_LONGEST_NAME = 500


#: One candidate's key, or several.
Keys = str | Iterable[str]


def plain_keys(keys: Keys) -> list[str]:
    """Return the distinct keys in their original order, stripped and in lower case."""
    listed = [keys] if isinstance(keys, str) else keys
    return list(dict.fromkeys(key.strip().lower() for key in listed))


def checked_basis(basis: str | None, bases: Sequence[str] = BASES) -> str | None:
    if basis is not None and basis not in bases:
        raise InputError(f"There is no basis {basis!r}. Choose {' or '.join(bases)}.")
    return basis


def concept_uri(name: str) -> str:
    """Return the URI of an English concept: `Machine gun` gives `/c/en/machine_gun`."""
    return ENGLISH_PREFIX + "_".join(name.lower().split())


def uri_as_typed(typed_in: str) -> str:
    """Return the URI for a name, or for one of ConceptNet's URIs, which loses its sense."""
    if re.match(r"/c/\w+/[^/]", typed_in):
        return "/".join(typed_in.split("/")[:4])
    return concept_uri(typed_in.replace("_", " "))


def checked_name(typed_in: str) -> str:
    """Refuse a text that cannot be a concept's name. Neo4j's index holds a few thousand bytes."""
    words = " ".join(typed_in.replace("_", " ").split())
    if not words or len(typed_in) > _LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f]", words):
        raise InputError(
            f"{typed_in[:50]!r} is no name for a concept. Give a word or a phrase of up to "
            f"{_LONGEST_NAME} characters."
        )
    return typed_in


def spellings_of(typed_in: str) -> list[str]:
    """Return two lower-case spellings of a phrase: as typed, and as ConceptNet would write it.

    The second drops hyphens, articles and a leading `to`, so `the T-shirt` gives `t shirt`.
    """
    words = typed_in.removeprefix(ENGLISH_PREFIX).replace("_", " ").lower().split()
    parts = " ".join(words).replace("-", " ").split()
    kept = [word for word in parts if word not in ("a", "an", "the")]
    kept = kept[1:] if kept[:1] == ["to"] else kept
    return [" ".join(words), " ".join(kept or parts or words)]


def concept_name(uri: str) -> str:
    """Return the name in a concept's URI: `/c/en/machine_gun` gives `machine gun`."""
    return uri.split("/", 3)[3].replace("_", " ")


class Triple(NamedTuple):
    """A fact about two English concepts, by name."""

    head: str
    relation: str
    tail: str

    def canonical(self, relations: RelationSet = RELATIONS) -> "Triple":
        """Return the triple with its ends in alphabetical order if its relation is symmetric."""
        is_symmetric = (
            self.relation in relations.numbers and relations.named(self.relation).symmetric
        )
        if is_symmetric and self.tail < self.head:
            return Triple(self.tail, self.relation, self.head)
        return self

    @property
    def uris(self) -> tuple[str, str, str]:
        return concept_uri(self.head), f"/r/{self.relation}", concept_uri(self.tail)

    @property
    def key(self) -> str:
        """A short hash of the canonical triple, which identifies its candidate.

        It needs no quoting in a shell, and its leading letter keeps a spreadsheet from reading it
        as a number.
        """
        head, relation, tail = self.canonical()
        digest = hashlib.sha256(f"{concept_uri(head)}\t{relation}\t{concept_uri(tail)}".encode())
        return "k" + base64.b32encode(digest.digest()[:10])[:12].decode().lower()


def triple_between(head: str, relation: str, tail: str, relations: RelationSet) -> Triple | None:
    """Return the canonical triple for two URIs and a relation in any spelling.

    Return None unless they are two different English concepts.
    """
    if head == tail or not (head.startswith(ENGLISH_PREFIX) and tail.startswith(ENGLISH_PREFIX)):
        return None
    name = relations[relations.number_of(relation)].name
    return Triple(concept_name(head), name, concept_name(tail)).canonical(relations)


@dataclass(frozen=True, slots=True)
class EvidenceSource:
    """Where a text that is evidence comes from."""

    file: str
    #: The id of its video, image or story.
    document: str
    #: The times of its caption, as the file gives them. They are None if it has none.
    start: float | None = None
    end: float | None = None

    def __str__(self) -> str:
        times = "-".join(f"{one:.10g}" for one in (self.start, self.end) if one is not None)
        return f"{self.file}, {self.document}{f' at {times}' if times else ''}"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A fact that mining or a correction has proposed, with its evidence and its review status."""

    key: str
    head: str
    relation: str
    tail: str
    confidence: float
    status: str
    #: The number of distinct documents that state it, or in which its concepts meet.
    support: int
    evidence: list[str]
    #: Paths of two known facts that join the two concepts.
    paths: list[str] = field(default_factory=list)
    #: Whichever of head and tail are proposed concepts: mining added them, and they have no fact.
    proposed: list[str] = field(default_factory=list)
    #: The graph model's own number. A reviewer's correction has none.
    score: float | None = None
    #: `stated` if its first evidence says so, `given` if a user did, and else `inferred`.
    basis: str = INFERRED
    #: The source of each text in `evidence`, or None for one that release 0.1.0 stored.
    sources: list[EvidenceSource | None] = field(default_factory=list)

    @property
    def triple(self) -> Triple:
        return Triple(self.head, self.relation, self.tail)
