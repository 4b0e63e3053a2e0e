"""Read and write the graph in Neo4j: its schema, facts, subgraphs, candidates and decisions."""
