"""A corpus, linked to the graph's concepts."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from kbcomplete.errors import InputError
from kbcomplete.graph.concepts import concepts_starting_with
from kbcomplete.graph.connection import Graph
from kbcomplete.progress import progress_bar
from kbcomplete.text.cooccurrence import count_pairs
from kbcomplete.text.corpus import Corpus, Document
from kbcomplete.text.linking import Linker


def linker_for(graph: Graph) -> Linker:
    return Linker(partial(concepts_starting_with, graph))


class LinkedCorpus:
    def __init__(self, graph: Graph, corpus: Corpus) -> None:
        self.corpus = corpus
        self.linker = linker_for(graph)
        self.counted = count_pairs(_with_progress(corpus, len(corpus)), self.linker)
        if not len(self.counted.keys):
            raise InputError(
                f"No two concepts of the graph meet in {', '.join(corpus.sources)}. kbc reads "
                "English; `kbc inspect` shows which phrases it finds."
            )
        self.concepts = np.array(sorted(self.counted.concepts))


def _with_progress(documents: Iterable[Document], total: int) -> Iterator[Document]:
    with progress_bar("Linking", total, " documents") as bar:
        for document in documents:
            yield document
            bar.update()
