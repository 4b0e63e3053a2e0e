"""The managed Neo4j: install, configure, run."""
