// Delete the facts that the decisions on some candidates rule out, and list what they still need.
// Parameters: given, a map of keys and symmetric (the names of ConceptNet's symmetric relations)
// A loaded fact that is removed is kept as a node, so that an undo brings it back whole.
CYPHER replan=skip
UNWIND $given.keys AS key
MATCH (head)-[c:CANDIDATE {key: key}]->(tail) USING INDEX c:CANDIDATE(key)
WITH head, c, tail, coalesce(c.recorded, '') = 'accepted' AS is_accepted,
     c.relation IN $given.symmetric OR EXISTS { (:KbcRelation {name: c.relation, symmetric: true}) } AS is_symmetric
WITH c, is_accepted, COLLECT {
  MATCH (head)-[fact]-(tail)
  WHERE type(fact) = c.relation AND (startNode(fact) = head OR is_symmetric)
  RETURN fact
} AS facts, COLLECT {
  MATCH (d:KbcDecision {key: c.key}) USING INDEX d:KbcDecision(key) WHERE d.undone IS NULL
  RETURN d.audit ORDER BY d.revision DESC LIMIT 1
}[0] AS audit
FOREACH (fact IN [one IN facts WHERE is_accepted AND one.key = c.key] | SET fact.audit = audit)
FOREACH (fact IN [one IN facts WHERE c.removed AND one.mined IS NULL] |
  CREATE (kept:KbcRemovedFact)
  SET kept = properties(fact)
  SET kept += {key: c.key, head: startNode(fact).id, tail: endNode(fact).id, at: datetime()})
FOREACH (fact IN [one IN facts WHERE c.removed OR (one.key = c.key AND NOT is_accepted)] | DELETE fact)
RETURN c.key AS key, c.relation AS relation, audit, is_accepted AND facts = [] AS lacks_fact,
       c.removed IS NULL AND EXISTS { (:KbcRemovedFact {key: c.key}) } AS is_restored
