"""Concepts, triples and candidates."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kbcomplete.relations import RELATIONS, RelationSet

ENGLISH_PREFIX = "/c/en/"


#: One candidate's key, or several.
Keys = str | Iterable[str]


def plain_keys(keys: Keys) -> list[str]:
    """Return the distinct keys in their order, in lower case and without spaces around them."""
    listed = [keys] if isinstance(keys, str) else keys
    return list(dict.fromkeys(key.strip().lower() for key in listed))


def concept_uri(name: str) -> str:
    """`Machine gun` is `/c/en/machine_gun`."""
    return ENGLISH_PREFIX + "_".join(name.lower().split())


def spellings_of(typed_in: str) -> list[str]:
    """A phrase as typed, then as ConceptNet would write it: `the T-shirt` is `t shirt`."""
    words = typed_in.removeprefix(ENGLISH_PREFIX).replace("_", " ").lower().split()
    parts = " ".join(words).replace("-", " ").split()
    kept = [word for word in parts if word not in ("a", "an", "the")]
    kept = kept[1:] if kept[:1] == ["to"] else kept
    return [" ".join(words), " ".join(kept or parts or words)]


def concept_name(uri: str) -> str:
    """`/c/en/machine_gun` is `machine gun`."""
    return uri.split("/")[3].replace("_", " ")


class Triple(NamedTuple):
    """A fact about two English concepts, by name."""

    head: str
    relation: str
    tail: str

    def canonical(self, relations: RelationSet = RELATIONS) -> "Triple":
        """Return the one spelling of the fact: a symmetric one has its ends in alphabetical order."""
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
        """A name that is safe in a shell. The leading letter keeps it text in a spreadsheet."""
        head, relation, tail = self.canonical()
        digest = hashlib.sha256(f"{concept_uri(head)}\t{relation}\t{concept_uri(tail)}".encode())
        return "k" + base64.b32encode(digest.digest()[:10])[:12].decode().lower()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A proposed fact."""

    key: str
    head: str
    relation: str
    tail: str
    confidence: float
    status: str
    #: The number of distinct documents in which the two concepts meet.
    support: int
    evidence: list[str]
    #: Pairs of known facts that join the two concepts.
    paths: list[str] = field(default_factory=list)
    #: Those of head and tail that mining proposes as concepts: they have no fact yet.
    proposed: list[str] = field(default_factory=list)

    @property
    def triple(self) -> Triple:
        return Triple(self.head, self.relation, self.tail)
