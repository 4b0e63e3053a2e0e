"""Concepts, triples and the table of relations."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kbcomplete.errors import InputError

ENGLISH_PREFIX = "/c/en/"


@dataclass(frozen=True)
class Relation:
    name: str
    #: What stands between head and tail in a sentence.
    wording: str
    symmetric: bool = False
    #: False for relations that only say that two words go together.
    typed: bool = True


#: A relation's position is its number in batches and stored models, so only ever append.
RELATIONS = (
    Relation("IsA", "is a kind of"),
    Relation("PartOf", "is part of"),
    Relation("HasA", "has"),
    Relation("UsedFor", "is used for"),
    Relation("CapableOf", "can"),
    Relation("AtLocation", "is found at"),
    Relation("Causes", "causes"),
    Relation("HasSubevent", "involves"),
    Relation("HasFirstSubevent", "begins with"),
    Relation("HasLastSubevent", "ends with"),
    Relation("HasPrerequisite", "requires"),
    Relation("HasProperty", "is"),
    Relation("MotivatedByGoal", "is done for the sake of"),
    Relation("ObstructedBy", "is prevented by"),
    Relation("Desires", "wants"),
    Relation("CreatedBy", "is created by"),
    Relation("SymbolOf", "is a symbol of"),
    Relation("DefinedAs", "is defined as"),
    Relation("MannerOf", "is a way to"),
    Relation("LocatedNear", "is found near", symmetric=True),
    Relation("CausesDesire", "makes one want"),
    Relation("MadeOf", "is made of"),
    Relation("ReceivesAction", "can be"),
    Relation("InstanceOf", "is an instance of"),
    Relation("Entails", "entails"),
    Relation("NotDesires", "does not want"),
    Relation("NotUsedFor", "is not used for"),
    Relation("NotCapableOf", "cannot"),
    Relation("NotHasProperty", "is not"),
    Relation("FormOf", "is a form of the word", typed=False),
    Relation("Synonym", "means the same as", symmetric=True, typed=False),
    Relation("Antonym", "is the opposite of", symmetric=True, typed=False),
    Relation("DistinctFrom", "is distinct from", symmetric=True, typed=False),
    Relation("SimilarTo", "is similar to", symmetric=True, typed=False),
    Relation("DerivedFrom", "is derived from", typed=False),
    Relation("HasContext", "is used in the context of", typed=False),
    Relation("EtymologicallyDerivedFrom", "comes from the word", typed=False),
    Relation("EtymologicallyRelatedTo", "shares an origin with", symmetric=True, typed=False),
    Relation("RelatedTo", "is related to", symmetric=True, typed=False),
)
RELATION_NUMBERS = {relation.name: number for number, relation in enumerate(RELATIONS)}


def relation_names(typed_in: str | Iterable[str]) -> list[str]:
    """ConceptNet's spelling of relations as a user might type them: any case, `/r/` or not."""
    return sorted(set(map(_relation_name, [typed_in] if isinstance(typed_in, str) else typed_in)))


def _relation_name(name: str) -> str:
    for relation in RELATIONS:
        if relation.name.lower() == name.lower().removeprefix("/r/"):
            return relation.name
    known = ", ".join(sorted(RELATION_NUMBERS))
    raise InputError(f"There is no relation {name!r}. Choose from: {known}.")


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

    def canonical(self) -> "Triple":
        """The one spelling of a symmetric fact: its ends in alphabetical order."""
        if RELATIONS[RELATION_NUMBERS[self.relation]].symmetric and self.tail < self.head:
            return Triple(self.tail, self.relation, self.head)
        return self

    @property
    def wording(self) -> str:
        return RELATIONS[RELATION_NUMBERS[self.relation]].wording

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
