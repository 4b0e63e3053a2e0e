// Return the URI, the external id and the description of each concept that has either.
MATCH (c:Concept) WHERE c.external_id IS NOT NULL OR c.description IS NOT NULL
RETURN c.uri AS uri, c.external_id AS id, c.description AS description
