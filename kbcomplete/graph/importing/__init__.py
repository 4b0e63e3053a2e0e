"""Read files of facts and load them into Neo4j."""
