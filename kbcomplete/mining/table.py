"""Defines the candidate table that passes through the stages, and the context that they read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from kbcomplete.facts import Triple
from kbcomplete.features.subgraph import Subgraph
from kbcomplete.graph.candidates import StoredCandidate
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.judge.judge import Judge
from kbcomplete.mining.reviewer_calibration import ReviewerCalibration
from kbcomplete.reading.linked_corpus import LinkedCorpus
from kbcomplete.reading.statements import Reading, Statement
from kbcomplete.relations import RelationSet
from kbcomplete.settings import Selection
from kbcomplete.training.graph_model.obtaining import Model
from kbcomplete.util.arrays import Array, ConceptIds, Indices, Mask, PairKeys, pair_ends, pair_keys

#: In the `relation` column: the row stands for every triple of its pair, in both directions.
ANY_RELATION = -1
#: In the `statement` column: no sentence states the triple, so it is inferred.
NOT_STATED = -1


@dataclass(frozen=True)
class CandidateTable:
    """Holds named columns with a row for each candidate. No method changes a table.

    | column | meaning | added by |
    |---|---|---|
    | `head`, `tail` | concept ids | `propose` |
    | `relation` | a relation's number, or ANY_RELATION before scoring | `propose` |
    | `statement` | an index into the reading's statements, or NOT_STATED | `propose` |
    | `is_suggested` | whether the judge's model offered the open end | `predict` |
    | `score` | the graph model's own number | `score` |
    | `screening` | the quick judge's log odds that a stated triple is true | `judge` |
    | `verdict` | the judge's log odds that the triple is true | `judge` |
    | `estimate` | the chance of being true, from the columns so far | `calibrate` |
    | `confidence` | the estimate, adjusted to decisions. It sets the rank | `calibrate` |
    | `paths`, `support`, `evidence`, `sources` | what a reviewer is shown | `explain` |
    """

    columns: Mapping[str, Array]

    @classmethod
    def of_triples(cls, heads: ConceptIds, relations: Indices, tails: ConceptIds) -> Self:
        unstated = np.full(len(heads), NOT_STATED, np.int32)
        return cls({"head": heads, "relation": relations, "tail": tails, "statement": unstated})

    @classmethod
    def of_pairs(cls, keys: PairKeys) -> Self:
        """Make a row for each pair, with the lower id as its head and ANY_RELATION."""
        heads, tails = pair_ends(keys).T.astype(np.int32)
        return cls.of_triples(heads, np.full(len(keys), ANY_RELATION, np.int16), tails)

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        """Put one or more tables with the same columns below one another."""
        return cls(
            {name: np.concatenate([one[name] for one in tables]) for name in tables[0].columns}
        )

    def __len__(self) -> int:
        return len(self["head"])

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> Array:
        return self.columns[column]

    @property
    def is_stated(self) -> Mask:
        return np.asarray(self["statement"] != NOT_STATED)

    def pair_keys(self) -> PairKeys:
        return pair_keys(self["head"], self["tail"])

    def take(self, rows: Indices | Mask | slice) -> Self:
        """Return these rows, in this order."""
        return type(self)({name: column[rows] for name, column in self.columns.items()})

    def with_columns(self, **columns: Array) -> Self:
        """Return the table with these columns added or replaced."""
        return type(self)({**self.columns, **columns})

    def parts(self, size: int) -> Iterator[Self]:
        """Cut the table into parts of up to `size` rows. An empty table is one empty part."""
        return (self.take(slice(start, start + size)) for start in range(0, len(self) or 1, size))


@dataclass(frozen=True)
class Context:
    """Holds what stays fixed during one command, for any stage to read."""

    #: The graph around every candidate's head and tail. Its `inputs` have the corpus. Its nodes are
    #: numbered from 0, so `ends` is needed to get from a row's concept ids to their names.
    subgraph: Subgraph
    model: Model
    #: The graph's facts among those ends.
    known: FactIndex
    selection: Selection
    #: The candidates that are in the graph already, and the calibration fitted to their decisions.
    stored: Mapping[Triple, StoredCandidate]
    calibration: ReviewerCalibration
    #: The names of the concepts that have no fact: the corpus's new phrases, and proposed ones.
    new_concepts: frozenset[str]
    judge: Judge | None = None
    #: What the corpus states and mentions, if it was parsed.
    reading: Reading | None = None

    @property
    def relations(self) -> RelationSet:
        return self.subgraph.inputs.relations

    @property
    def text(self) -> LinkedCorpus:
        """Return the linked corpus. Only a command that has one may ask for it."""
        assert self.subgraph.inputs.text
        return self.subgraph.inputs.text

    def ends(self, table: CandidateTable) -> Indices:
        """Return [rows, 2]: the subgraph's nodes for each row's head and tail."""
        return self.subgraph.nodes(np.stack([table["head"], table["tail"]], axis=1))

    def numbered(self, triples: Iterable[Triple]) -> Array:
        """Return [triples, 3]: head id, relation number and tail id, where both ends are nodes."""
        ids = dict(zip(self.subgraph.names, self.subgraph.concepts.tolist(), strict=True))
        rows = [
            (ids[head], self.relations.numbers[relation], ids[tail])
            for head, relation, tail in triples
            if head in ids and tail in ids
        ]
        return np.array(rows, np.int64).reshape(-1, 3)

    def statements(self, table: CandidateTable) -> list[Statement]:
        """Return the statement of each row of a table of stated triples."""
        statements = self.reading.statements if self.reading else []
        return [statements[row] for row in table["statement"].tolist()]

    def triples(self, table: CandidateTable) -> list[Triple]:
        """Return each row as a triple of names. A symmetric one is in its canonical order."""
        names, relations = self.subgraph.names, self.relations
        rows = zip(self.ends(table).tolist(), table["relation"].tolist(), strict=True)
        return [
            Triple(names[head], relations[relation].name, names[tail]).canonical(relations)
            for (head, tail), relation in rows
        ]


#: A step of the pipeline. It may drop, add or reorder rows, and add columns.
Stage = Callable[[CandidateTable, Context], CandidateTable]
