"""Reading k-hop neighbourhoods from Neo4j into PyG batches."""
