"""A corpus, linked to the graph's concepts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kbcomplete.errors import InputError
from kbcomplete.graph.concepts import concepts_starting_with, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.mining.cluster import shard_map
from kbcomplete.mining.known import KnownFacts
from kbcomplete.progress import progress_bar
from kbcomplete.text.cooccurrence import count_shard, merge_counts, shards
from kbcomplete.text.corpus import Corpus, Document
from kbcomplete.text.linking import Linker
from kbcomplete.text.new_phrases import PhraseCounts, count_phrases, new_phrases

#: With fewer linked pairs than this, a corpus would teach the text side only noise.
FEWEST_FOR_TEXT = 200


def linker_for(graph: Graph) -> Linker:
    return Linker(partial(concepts_starting_with, graph))


class LinkedCorpus:
    def __init__(self, graph: Graph, corpus: Corpus, scheduler: str | None = None) -> None:
        self.corpus = corpus
        self.linker = linker_for(graph)
        with shard_map(scheduler) as each_shard:
            phrases = PhraseCounts()
            for part in each_shard(count_phrases, _shards("Reading", corpus)):
                phrases.update(part)
            self.linker.learn(phrases.tokens)
            #: The phrases that the graph lacks, by ids that it has not given out.
            self.new_concepts = dict(
                enumerate(new_phrases(phrases, self.linker), next_concept_id(graph))
            )
            del phrases
            self.linker.add({name: concept for concept, name in self.new_concepts.items()})
            parts = each_shard(count_shard, _shards("Linking", corpus), self.linker.offline())
            self.counted = merge_counts(parts)
        if not len(self.counted.keys):
            sources = ", ".join(corpus.sources)
            lack = (
                "No two concepts of the graph meet"
                if self.counted.concepts
                else "No concept of the graph is named"
            )
            raise InputError(f"{lack} in {sources}. `kbc inspect` shows which phrases it finds.")
        self.concepts = np.array(sorted(self.counted.concepts))

    def can_teach(self, known: KnownFacts) -> bool:
        return int(known.links(self.counted.keys).sum()) >= FEWEST_FOR_TEXT


def _shards(activity: str, corpus: Corpus) -> Iterator[list[Document]]:
    with progress_bar(activity, len(corpus), " documents") as bar:
        for shard in shards(corpus):
            yield shard
            bar.update(len(shard))
