"""Note the review page's address in the graph, so that Neo4j Browser's tables can link to it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kbcomplete.errors import KbcError
from kbcomplete.graph.connection import Graph
from kbcomplete.util.queries import cypher


@contextmanager
def advertised(graph: Graph, address: str | None) -> Iterator[None]:
    """Keep `address` in the graph while the block runs. It must not hold the page's secret."""
    graph.write(cypher("review/note_page"), address=address, is_running=True)
    try:
        yield
    finally:
        # A managed server that the user has stopped meanwhile is not started again for this.
        if not graph.server or graph.server.status().running:
            with suppress(KbcError):
                graph.write(cypher("review/note_page"), address=address, is_running=False)
