"""All that speaks Cypher: schema, loading, neighbourhoods, candidates."""
