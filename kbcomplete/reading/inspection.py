"""Show how a corpus is split into documents and sentences, and which concepts are found in them."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbcomplete.corpus.documents import CorpusSource, as_corpus
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded
from kbcomplete.reading.cooccurrence import shards
from kbcomplete.reading.linked_corpus import linker_for


@dataclass(frozen=True)
class LinkedDocument:
    """A document with the concepts that each of its sentences names."""

    id: str
    sentences: list[str]
    #: For each sentence, the names of the concepts in it.
    phrases: list[list[str]]


def inspect(graph: Graph, corpus: CorpusSource) -> Iterator[LinkedDocument]:
    """Yield the corpus's documents, with the concepts that mining finds in each sentence."""
    corpus = as_corpus(corpus)
    require_loaded(graph)
    linker = linker_for(graph)
    for shard in shards(corpus):
        linked = iter(linker.link([tokenise(text) for one in shard for text in one.sentences]))
        for document in shard:
            phrases = [
                list(dict.fromkeys(linker.names[mention.concept] for mention in next(linked)))
                for _ in document.sentences
            ]
            yield LinkedDocument(document.id, document.sentences, phrases)
