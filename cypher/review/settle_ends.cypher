// Label some candidates' ends as Proposed if they have no fact. Delete a candidate that a reviewer
// added once all its decisions are undone.
// Parameters: given, a map of keys
CYPHER replan=skip
UNWIND $given.keys AS key
MATCH (head)-[c:CANDIDATE {key: key}]->(tail) USING INDEX c:CANDIDATE(key)
CALL (head, tail) {
  UNWIND [head, tail] AS end
  WITH end, COUNT { (end)--() } = COUNT { (end)-[:CANDIDATE]-() } AS bare
  FOREACH (_ IN CASE WHEN bare AND NOT end:Proposed THEN [1] END | SET end:Proposed)
  FOREACH (_ IN CASE WHEN end:Proposed AND NOT bare THEN [1] END | REMOVE end:Proposed)
}
WITH c WHERE (c.corrects IS NOT NULL OR c.by_hand) AND c.status = 'pending'
  AND NOT EXISTS { MATCH (decision:KbcDecision {key: c.key}) WHERE decision.undone IS NULL }
DELETE c
