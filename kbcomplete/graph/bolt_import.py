"""Adding facts to a running database, in batches that are safe to repeat."""

from kbcomplete.facts import concept_name
from kbcomplete.graph.conceptnet import Assertions
from kbcomplete.graph.concepts import ids_by_uri, next_concept_id
from kbcomplete.graph.connection import Graph
from kbcomplete.progress import progress_bar
from kbcomplete.queries import cypher
from kbcomplete.sequences import batches


def import_over_bolt(graph: Graph, assertions: Assertions) -> None:
    ids = _add_concepts(graph, assertions.uris)
    with progress_bar("Writing facts", len(assertions), " facts") as bar:
        for relation, pairs in assertions.facts.items():
            # The name comes from our own table. Dynamic types are unreliable in early 5.26.
            query = cypher("load_facts").replace(":RELATION", f":{relation}")
            for batch in batches(list(pairs)):
                weights, datasets, licenses, sources = zip(*map(pairs.get, batch), strict=True)
                graph.write(
                    query,
                    heads=[ids[head] for head, _ in batch],
                    tails=[ids[tail] for _, tail in batch],
                    weights=weights,
                    datasets=datasets,
                    licenses=licenses,
                    sources=[listed or None for listed in sources],  # as the importer has it
                )
                bar.update(len(batch))


def _add_concepts(graph: Graph, uris: list[str]) -> dict[str, int]:
    ids = ids_by_uri(graph, uris)
    missing = [uri for uri in uris if uri not in ids]
    first = next_concept_id(graph)
    ids.update({uri: number for number, uri in enumerate(missing, first)})
    with progress_bar("Writing concepts", len(missing), " concepts") as bar:
        for batch in batches(missing):
            graph.write(
                cypher("load_concepts"),
                uris=batch,
                ids=[ids[uri] for uri in batch],
                names=[concept_name(uri) for uri in batch],
            )
            bar.update(len(batch))
    return ids
