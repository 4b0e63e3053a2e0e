"""Define ConceptNet's relations, and the ordered set that numbers them for graphs and models."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kbcomplete.errors import InputError

if TYPE_CHECKING:
    from kbcomplete.util.arrays import Indices, Mask

#: The sampler packs an edge's type into 11 bits.
MOST_RELATIONS = 1024
_LONGEST_TEXT = 200
_VERBS = (
    "is",
    "are",
    "was",
    "has",
    "have",
    "had",
    "can",
    "cannot",
    "may",
    "must",
    "should",
    "does",
)
_PREPOSITIONS = re.compile(
    "about|above|after|against|around|as|at|before|behind|below|beside|between|by|for|from|in|inside|"
    "into|near|of|on|onto|outside|over|than|to|under|with|within"
)


@dataclass(frozen=True)
class Relation:
    """A kind of fact, such as `UsedFor`."""

    name: str
    #: The words between head and tail when the fact is written as a sentence.
    wording: str
    symmetric: bool = False
    #: False for relations that only say that two words go together.
    typed: bool = True

    @classmethod
    def named_by_user(cls, typed_in: str) -> Self:
        """Make a relation with a wording from its name: `StoredIn` gives `is stored in`."""
        name = checked_text(typed_in.strip().removeprefix("/r/"), "relation")
        if _squeezed(name) in ("candidate", ""):
            raise InputError(f"A relation cannot be called {name!r}. Choose another name.")
        words = spelled_out(name).split() or [name]
        if words[0] in _VERBS or re.fullmatch(".+[^siu]s", words[0]):
            return cls(name, " ".join(words))
        return cls(name, " ".join(["is" if _PREPOSITIONS.fullmatch(words[-1]) else "has", *words]))


class RelationSet(tuple[Relation, ...]):
    """Relations in a fixed order. A relation's position is its number in batches and models.

    An edge type is a relation as seen from one end of a fact: `2 * number + 1` from the head, and
    `2 * number` from the tail. The array properties import NumPy on first use, so that commands
    which need no arrays do not load it.
    """

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each relation's number, by its name."""
        return {relation.name: number for number, relation in enumerate(self)}

    @property
    def edge_types(self) -> int:
        """The number of edge types."""
        return 2 * len(self)

    def named(self, name: str) -> Relation:
        """Return the relation with exactly this name."""
        return self[self.numbers[name]]

    @property
    def own(self) -> tuple[Relation, ...]:
        """The relations that a user has added to ConceptNet's."""
        return self[len(RELATIONS) :]

    @cached_property
    def _squeezed_numbers(self) -> dict[str, int]:
        return {_squeezed(name): number for name, number in self.numbers.items()}

    def number_of(self, typed_in: str) -> int:
        """Return the number of a relation that is typed in any case, with spaces or `/r/`."""
        if (number := self._squeezed_numbers.get(_squeezed(typed_in))) is None:
            known = ", ".join(sorted(self.numbers)[:100])
            raise InputError(f"There is no relation {typed_in!r}. Choose from: {known}.")
        return number

    def extended(self, typed_in: Iterable[str]) -> Self:
        """Return the set with those of these relations added that it lacks in any spelling."""
        added: dict[str, Relation] = {}
        for text in dict.fromkeys(typed_in):
            if _squeezed(text) not in self._squeezed_numbers:
                added.setdefault(_squeezed(text), Relation.named_by_user(text))
            if len(self) + len(added) > MOST_RELATIONS:
                raise InputError(
                    f"A graph can have {MOST_RELATIONS:,} relations, ConceptNet's {len(RELATIONS)} "
                    "among them. Check that the relations are in the second column."
                )
        return type(self)([*self, *added.values()])

    def resolve(self, typed_in: str | Iterable[str]) -> list[str]:
        """Return the sorted, exact names of relations typed in any case, with spaces or `/r/`."""
        texts = [typed_in] if isinstance(typed_in, str) else typed_in
        return sorted({self[self.number_of(text)].name for text in texts})

    @cached_property
    def symmetric(self) -> "Mask":
        """A mask of shape [relations] that marks those which hold in both directions."""
        import numpy as np

        return np.array([relation.symmetric for relation in self])

    @cached_property
    def typed(self) -> "Mask":
        """A mask of shape [relations] that holds each one's `Relation.typed`."""
        import numpy as np

        return np.array([relation.typed for relation in self])

    @cached_property
    def folded_types(self) -> "Indices":
        """A lookup of shape [edge types] that maps a symmetric relation's two types to one."""
        import numpy as np

        return np.arange(self.edge_types) & ~np.repeat(self.symmetric, 2).astype(int)

    @cached_property
    def distinct_triples(self) -> "Mask":
        """A mask of shape [2, 1, relations] that selects each triple of a pair exactly once.

        The first axis is the direction, and the second broadcasts over pairs. A symmetric relation
        gives the same triple in both directions, so only its first direction is selected.
        """
        import numpy as np

        return np.stack([np.ones_like(self.symmetric), ~self.symmetric])[:, None]


def checked_text(text: str, kind: str) -> str:
    """Return a relation's name or wording, or a source's name, with single spaces."""
    plain = " ".join(text.split())
    if not (plain and plain.isprintable() and len(plain) <= _LONGEST_TEXT):
        raise InputError(
            f"{text[:50]!r} is no {kind}. Give 1 to {_LONGEST_TEXT} printable characters."
        )
    return plain


def spelled_out(name: str) -> str:
    """Return the words of a relation's name: `StoredIn` and `stored_in` give `stored in`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_/]", " ", name).lower().split())


def _squeezed(name: str) -> str:
    return "".join(name.strip().lower().removeprefix("/r/").replace("_", " ").split())


#: ConceptNet's relations, which come first in every graph's set. Stored models rely on this order.
RELATIONS = RelationSet(
    [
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
    ]
)
