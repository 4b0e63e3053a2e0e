"""Install, configure and run the managed Neo4j server of a home."""
