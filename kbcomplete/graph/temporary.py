"""A graph of some facts alone, on a server and in a home that go when the work is done."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kbcomplete.graph.connection import Graph
from kbcomplete.graph.importing.assertions import Assertions
from kbcomplete.graph.importing.loading import load_assertions
from kbcomplete.relations import RELATIONS, RelationSet
from kbcomplete.server import janitor
from kbcomplete.server.processes import DETACHED


@contextmanager
def temporary_graph(
    facts: Iterable[tuple[str, str, str]], relations: RelationSet = RELATIONS
) -> Iterator[Graph]:
    """`facts` are the head's URI, the relation and the tail's URI."""
    home = tempfile.mkdtemp(prefix="kbc-")
    watching = [sys.executable, "-m", janitor.__name__, home]
    with subprocess.Popen(watching, stdin=subprocess.PIPE, **DETACHED), Graph(home) as graph:
        load_assertions(graph, Assertions.of(facts, relations), "evaluation")
        yield graph
