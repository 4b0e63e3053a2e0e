"""Load some facts into a throwaway graph, with a server and a home of its own."""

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
    """Yield a graph that holds only `facts`, and remove its server and home when the block ends.

    Each fact is the head's URI, the relation's name and the tail's URI.
    """
    home = tempfile.mkdtemp(prefix="kbc-")
    janitor_command = [sys.executable, "-m", janitor.__name__, home]
    with subprocess.Popen(janitor_command, stdin=subprocess.PIPE, **DETACHED), Graph(home) as graph:
        load_assertions(graph, Assertions.of(facts, relations), "evaluation")
        yield graph
