"""Sample k-hop subgraphs from Neo4j as PyG batches."""
