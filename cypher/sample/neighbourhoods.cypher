// Sample at most `cap` edges of each concept by a seeded hash, and return them all as one list.
// Parameters: ids; masked (for each id, the neighbours to leave out); cap; relations (a map from
// name to number: other types, such as CANDIDATE, are ignored); salt (three integers)
// An edge's type is twice its relation's number, plus one if it leaves the concept.
// An edge is packed into one integer: its concept's index in ids, the neighbour's id, and its type.
// Facts that an audit accepted are left out. Reading that mark is slow, so only a graph with an audit does.
WITH EXISTS { (:KbcAudit) } AS has_audit
UNWIND range(0, size($ids) - 1) AS i
MATCH (concept:Concept {id: $ids[i]})
CALL (concept, i, has_audit) {
  WITH concept, $masked[i] AS masked, $ids[i] * $salt[0] % 2147483647 + $salt[1] AS offset
  MATCH (concept)-[fact]-(neighbour:Concept)
  WHERE CASE WHEN has_audit THEN fact.audit IS NULL ELSE true END
  WITH masked, offset, neighbour.id AS id,
       2 * $relations[type(fact)] + CASE WHEN startNode(fact) = concept THEN 1 ELSE 0 END AS type
  WHERE type IS NOT NULL AND NOT id IN masked
  WITH id, type, (id * $salt[2] + offset) % 2147483647 AS mixed
  RETURN id, type
  ORDER BY mixed * mixed % 2147483647, id, type
  LIMIT $cap
}
RETURN collect((i * 4294967296 + id) * 2048 + type) AS edges
