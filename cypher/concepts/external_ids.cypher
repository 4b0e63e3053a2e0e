// Return the URIs of the concepts that have an id from a user's file, and those ids, as columns.
// Parameters: ids and uris, of which a concept must have one
// A graph of schema 2 has no such ids, and no index that would spare a search of all concepts.
MATCH (schema:KbcSchema) WHERE schema.version > 2
CALL () {
  MATCH (c:Concept) WHERE c.external_id IN $ids RETURN c
  UNION
  MATCH (c:Concept) WHERE c.uri IN $uris AND c.external_id IS NOT NULL RETURN c
}
RETURN collect(c.external_id) AS ids, collect(c.uri) AS uris
