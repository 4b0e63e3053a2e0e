"""Link a corpus to the graph's concepts, and count which of them occur together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from kbcomplete.corpus.documents import Corpus, Document
from kbcomplete.errors import InputError
from kbcomplete.graph.concepts import concepts_starting_with, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.graph.schema import relations_of
from kbcomplete.reading.cluster import shard_map
from kbcomplete.reading.cooccurrence import CooccurrenceCounts, count_shard, merge_counts, shards
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.misspellings import misspellings
from kbcomplete.reading.new_phrases import PhraseCounts, count_phrases, new_phrases
from kbcomplete.reading.own_wordings import OwnWording, own_wordings
from kbcomplete.reading.parser import parser_folder
from kbcomplete.reading.shard_reading import Findings, read_shard
from kbcomplete.util.arrays import ConceptIds
from kbcomplete.util.progress import progress_bar

#: If the graph links fewer of a corpus's pairs than this, the model would learn only noise from
#: the text.
FEWEST_FOR_TEXT = 200
#: Fewer sentences than this are parsed sooner than other processes start.
_FEWEST_FOR_ALL_CORES = 8000


def linker_for(graph: Graph) -> Linker:
    return Linker(partial(concepts_starting_with, graph))


@dataclass(frozen=True)
class LinkedCorpus:
    """A corpus with the concepts that it names, and counts of which of them occur together."""

    corpus: Corpus
    linker: Linker
    #: The corpus's distinct tokens, sorted.
    vocabulary: list[str]
    #: The recurring phrases that the graph lacks, under provisional ids that no concept has.
    new_concepts: dict[int, str]
    counted: CooccurrenceCounts
    #: The sorted ids of all concepts that the corpus names, new ones included.
    concepts: ConceptIds
    #: What parsing found, if the corpus was parsed.
    findings: Findings | None = None
    #: The user's own relations, by the patterns of words that state them.
    own_wordings: Mapping[str, list[OwnWording]] = field(default_factory=dict)
    #: The words that are typing errors, about which nothing is proposed.
    misspelled: frozenset[str] = frozenset()

    def can_teach(self, known: FactIndex) -> bool:
        """Say whether the graph links enough of the corpus's pairs to learn from its text."""
        return int(known.links(self.counted.keys).sum()) >= FEWEST_FOR_TEXT


def link_corpus(
    graph: Graph, corpus: Corpus, scheduler: str | None = None, *, parses: bool = False
) -> LinkedCorpus:
    """Read a corpus twice: to find its new phrases, and then to link and count its concepts.

    If it `parses`, the second pass also finds what the sentences state. `scheduler` is the address
    of a Dask cluster that does the work on each shard.
    """
    if parses and not scheduler:
        parser_folder()  # One download, with its progress bar, serves all processes.
    linker, phrases = linker_for(graph), PhraseCounts()
    with shard_map(scheduler) as each_shard:
        for part in each_shard(count_phrases, _shards("Reading", corpus)):
            phrases.update(part)
    vocabulary = sorted(phrases.tokens)
    linker.learn(vocabulary)
    misspelled = misspellings(phrases, linker)
    new_names = [one for one in new_phrases(phrases, linker) if misspelled.isdisjoint(one.split())]
    new_concepts = dict(enumerate(new_names, next_concept_id(graph)))
    linker.add({name: concept for concept, name in new_concepts.items()})
    offline = linker.offline()
    lexicon = Lexicon(offline, phrases) if parses else None
    del phrases  # to free its counts before those of the pairs are made

    findings, is_slow = Findings(), parses and corpus.sentence_count >= _FEWEST_FOR_ALL_CORES
    with shard_map(scheduler, is_slow=is_slow) as each_shard:
        parts = _shards("Parsing" if parses else "Linking", corpus)
        results = each_shard(_link_shard, parts, offline, lexicon)
        counted = merge_counts(_counts(results, findings))
    if not len(counted.keys) and not findings.stated:
        sources = ", ".join(corpus.sources)
        lack = (
            "No two concepts of the graph occur together"
            if counted.concepts
            else "No concept of the graph is named"
        )
        raise InputError(f"{lack} in {sources}. `kbc inspect` shows which phrases it finds.")
    concepts = np.array(sorted(counted.concepts), np.int64)
    return LinkedCorpus(
        corpus,
        linker,
        vocabulary,
        new_concepts,
        counted,
        concepts,
        findings if parses else None,
        own_wordings(relations_of(graph), lexicon) if lexicon else {},
        misspelled,
    )


def _link_shard(
    shard: list[Document], linker: Linker, lexicon: Lexicon | None
) -> tuple[CooccurrenceCounts, Findings]:
    """Count a shard's pairs, and parse it if there is a lexicon."""
    found = read_shard(shard, lexicon) if lexicon else Findings()
    return count_shard(shard, linker), found


def _counts(
    results: Iterable[tuple[CooccurrenceCounts, Findings]], findings: Findings
) -> Iterator[CooccurrenceCounts]:
    """Yield each shard's counts, and add what parsing found in it to `findings`."""
    for counted, found in results:
        findings.update(found)
        yield counted


def _shards(activity: str, corpus: Corpus) -> Iterator[list[Document]]:
    """Yield the corpus's shards, showing a progress bar labelled `activity`."""
    with progress_bar(activity, len(corpus), " documents") as bar:
        for shard in shards(corpus):
            yield shard
            bar.update(len(shard))
