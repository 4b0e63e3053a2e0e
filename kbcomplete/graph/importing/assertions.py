"""Hold the facts that are to be loaded as sorted, deduplicated columns."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow
from pyarrow import compute

from kbcomplete.relations import RELATIONS, RelationSet
from kbcomplete.util.arrays import Array, run_starts

MERGED = "repeats of a fact, once senses are merged"


class Provenance(NamedTuple):
    """The weight of a fact, and where it comes from."""

    weight: float
    dataset: str
    license: str
    sources: tuple[str, ...]
    #: If the rows of one fact differ in weight, dataset or licence, these parallel lists hold every
    #: combination.
    weights: tuple[float, ...] = ()
    datasets: tuple[str, ...] = ()
    licenses: tuple[str, ...] = ()

    def origins(self) -> list[tuple[float, str, str]]:
        """Return each weight, dataset and licence that the fact has."""
        return list(zip(self.weights, self.datasets, self.licenses, strict=True)) or [self[:3]]

    def properties(self) -> dict[str, object]:
        """Return a fact's properties. An empty list is left out, as Neo4j's importer does."""
        return {name: value for name, value in self._asdict().items() if value != ()}


@dataclass(frozen=True)
class Assertions:
    """The distinct facts of one file, ready to be written to the graph."""

    #: The sorted facts, of shape [4, facts]. The rows are the relation's number, the head's and the
    #: tail's indices in `uris`, and an index in `provenances`.
    columns: Array
    #: The URI of every concept, sorted so that ids do not depend on the order of the file's rows.
    uris: list[str]
    provenances: list[Provenance]
    #: The number of the file's rows that gave no fact of their own, by reason.
    skipped: dict[str, int]
    relations: RelationSet

    @classmethod
    def merging(
        cls,
        columns: Array,
        uris: Sequence[str],
        provenances: Sequence[Provenance],
        skipped: Mapping[str, int],
        relations: RelationSet,
    ) -> Self:
        """Build the assertions from `columns` of shape [4, rows], in any order and with repeats.

        The rows of one fact are merged, and unused `uris` are dropped. `columns` is overwritten.
        """
        used = np.flatnonzero(np.bincount(columns[1:3].ravel())).tolist()
        used.sort(key=uris.__getitem__)
        ranks = np.zeros(len(uris), np.int32)
        ranks[used] = np.arange(len(used))
        columns[1:3] = ranks[columns[1:3]]
        keys = np.ravel_multi_index(tuple(columns[:3]), (len(relations), len(uris), len(uris)))
        order = np.argsort(keys)
        columns, starts = columns[:, order], run_starts(keys[order])

        numbers = {provenance: number for number, provenance in enumerate(provenances)}
        mixed = np.flatnonzero(
            np.minimum.reduceat(columns[3], starts) < np.maximum.reduceat(columns[3], starts)
        )
        for start, end in zip(
            starts[mixed].tolist(), np.r_[starts[1:], len(keys)][mixed].tolist(), strict=True
        ):
            merged = _merged([provenances[number] for number in columns[3, start:end].tolist()])
            columns[3, start] = numbers.setdefault(merged, len(numbers))
        counts = sorted(
            {**skipped, MERGED: len(keys) - len(starts)}.items(), key=lambda one: -one[1]
        )
        reasons = {reason: count for reason, count in counts if count}
        return cls(
            columns[:, starts], [uris[index] for index in used], list(numbers), reasons, relations
        )

    @classmethod
    def of(
        cls, triples: Iterable[tuple[str, str, str]], relations: RelationSet = RELATIONS
    ) -> Self:
        """Build the assertions from triples of head URI, relation name and tail URI."""
        uris: dict[str, int] = {}
        rows = [
            (
                relations.numbers[relation],
                uris.setdefault(head, len(uris)),
                uris.setdefault(tail, len(uris)),
                0,
            )
            for head, relation, tail in triples
        ]
        return cls.merging(
            np.array(rows, np.int32).T, list(uris), [Provenance(1.0, "", "", ())], {}, relations
        )

    def __len__(self) -> int:
        return int(self.columns.shape[1])

    @property
    def rows(self) -> int:
        """The number of rows that were read, including the skipped and the merged ones."""
        return len(self) + sum(self.skipped.values())

    def by_relation(self) -> Iterator[tuple[str, Array]]:
        """Yield each relation's name and its [3, facts] indices of heads, tails and provenances."""
        for part in np.split(self.columns, run_starts(self.columns[0])[1:], axis=1):
            yield self.relations[part[0, 0]].name, part[1:]

    def digest(self) -> str:
        """Return a hash of the set of triples, which does not depend on the file they came in."""
        digest, uris = hashlib.sha256(), pyarrow.array(self.uris)
        for relation, (heads, tails, _) in sorted(self.by_relation(), key=lambda one: one[0]):
            pairs = compute.binary_join_element_wise(
                uris.take(heads), "\t", uris.take(tails), "\n", ""
            )
            digest.update(f"{relation}\n".encode())
            digest.update(pairs.buffers()[2][: compute.sum(compute.binary_length(pairs)).as_py()])
        return digest.hexdigest()[:16]


def _merged(provenances: Sequence[Provenance]) -> Provenance:
    """Take the heaviest row's weight, dataset and licence, and keep those of the others too."""
    sources = tuple(sorted({source for one in provenances for source in one.sources}))
    origins = sorted({origin for one in provenances for origin in one.origins()}, reverse=True)
    return Provenance(*origins[0], sources, *(zip(*origins, strict=True) if origins[1:] else ()))
