// Find the candidate for a fact that a user adds or removes, or create one to hold the decision.
// Parameters: keys (the triple's, and its reverse's if symmetric); head, tail (URIs); relation;
// symmetric; confidence
MATCH (head:Concept {uri: $head}), (tail:Concept {uri: $tail})
WITH head, tail, coalesce(COLLECT {
  MATCH ()-[c:CANDIDATE]->() WHERE c.key IN $keys RETURN c.key ORDER BY c.recorded
}[0], $keys[0]) AS key
FOREACH (_ IN CASE WHEN NOT EXISTS { ()-[:CANDIDATE {key: key}]->() } THEN [1] END |
  CREATE (head)-[:CANDIDATE {
    key: key, relation: $relation, status: 'pending', basis: 'given', by_hand: true,
    confidence: $confidence, support: 0
  }]->(tail))
WITH head, tail, key
MATCH ()-[c:CANDIDATE {key: key}]->()
RETURN key, c.status AS status, c.removed IS NOT NULL AS is_removed, EXISTS {
  MATCH (head)-[fact]-(tail) WHERE type(fact) = $relation AND (startNode(fact) = head OR $symmetric)
} AS is_fact
