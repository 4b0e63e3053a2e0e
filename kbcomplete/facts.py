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
    symmetric: bool = False
    #: False for relations that only say that two words go together.
    typed: bool = True


#: A relation's position is its number in batches and stored models, so only ever append.
RELATIONS = (
    Relation("IsA"),
    Relation("PartOf"),
    Relation("HasA"),
    Relation("UsedFor"),
    Relation("CapableOf"),
    Relation("AtLocation"),
    Relation("Causes"),
    Relation("HasSubevent"),
    Relation("HasFirstSubevent"),
    Relation("HasLastSubevent"),
    Relation("HasPrerequisite"),
    Relation("HasProperty"),
    Relation("MotivatedByGoal"),
    Relation("ObstructedBy"),
    Relation("Desires"),
    Relation("CreatedBy"),
    Relation("SymbolOf"),
    Relation("DefinedAs"),
    Relation("MannerOf"),
    Relation("LocatedNear", symmetric=True),
    Relation("CausesDesire"),
    Relation("MadeOf"),
    Relation("ReceivesAction"),
    Relation("InstanceOf"),
    Relation("Entails"),
    Relation("NotDesires"),
    Relation("NotUsedFor"),
    Relation("NotCapableOf"),
    Relation("NotHasProperty"),
    Relation("FormOf", typed=False),
    Relation("Synonym", symmetric=True, typed=False),
    Relation("Antonym", symmetric=True, typed=False),
    Relation("DistinctFrom", symmetric=True, typed=False),
    Relation("SimilarTo", symmetric=True, typed=False),
    Relation("DerivedFrom", typed=False),
    Relation("HasContext", typed=False),
    Relation("EtymologicallyDerivedFrom", typed=False),
    Relation("EtymologicallyRelatedTo", symmetric=True, typed=False),
    Relation("RelatedTo", symmetric=True, typed=False),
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
    #: Those of head and tail that mining proposes as concepts: nothing about them is accepted yet.
    proposed: list[str] = field(default_factory=list)
