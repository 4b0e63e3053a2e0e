"""Relations, and the set of them that a graph has and that a model was trained on."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from kbcomplete.errors import InputError

if TYPE_CHECKING:
    from kbcomplete.util.arrays import Indices, Mask


@dataclass(frozen=True)
class Relation:
    """A kind of fact, such as `UsedFor`."""

    name: str
    #: What stands between head and tail in a sentence.
    wording: str
    symmetric: bool = False
    #: False for relations that only say that two words go together.
    typed: bool = True


class RelationSet(tuple[Relation, ...]):
    """Relations in a fixed order. A relation's position is its number in batches and models.

    An edge type is a relation as one of its ends sees it: twice the relation's number, plus one if
    that end is the head. The arrays import NumPy when first used, so small commands do without it.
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

    def resolve(self, typed_in: str | Iterable[str]) -> list[str]:
        """Return the sorted names of relations that a user typed in any case, with `/r/` or not."""
        names = {name.lower(): name for name in self.numbers}
        resolved = set()
        for text in [typed_in] if isinstance(typed_in, str) else typed_in:
            if (name := names.get(text.lower().removeprefix("/r/"))) is None:
                known = ", ".join(sorted(self.numbers))
                raise InputError(f"There is no relation {text!r}. Choose from: {known}.")
            resolved.add(name)
        return sorted(resolved)

    @cached_property
    def symmetric(self) -> "Mask":
        """[relations]: whether each holds in both directions."""
        import numpy as np

        return np.array([relation.symmetric for relation in self])

    @cached_property
    def typed(self) -> "Mask":
        """[relations]: whether each says more than that two words go together."""
        import numpy as np

        return np.array([relation.typed for relation in self])

    @cached_property
    def folded_types(self) -> "Indices":
        """[edge types]: maps both directions of a symmetric relation to one edge type."""
        import numpy as np

        return np.arange(self.edge_types) & ~np.repeat(self.symmetric, 2).astype(int)

    @cached_property
    def distinct_triples(self) -> "Mask":
        """[2, 1, relations]: a pair's triples from each end, a symmetric one at the first only."""
        import numpy as np

        return np.stack([np.ones_like(self.symmetric), ~self.symmetric])[:, None]


#: ConceptNet's relations, with which every graph's set begins. Stored models depend on this order.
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
