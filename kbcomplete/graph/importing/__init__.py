"""Loading files of facts into Neo4j."""
