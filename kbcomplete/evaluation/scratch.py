"""A graph of some facts alone, on a server and in a home that go when the work is done."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kbcomplete.graph.conceptnet import Assertions
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.loading import load_assertions


@contextmanager
def scratch_graph(facts: Iterable[tuple[str, str, str]]) -> Iterator[Graph]:
    """`facts` are the head's URI, the relation and the tail's URI."""
    with tempfile.TemporaryDirectory(prefix="kbc-") as home, Graph(home) as graph:
        assert graph.server
        try:
            load_assertions(graph, Assertions.of(facts), "evaluation")
            yield graph
        finally:
            graph.close()
            graph.server.stop()
