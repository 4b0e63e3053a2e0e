// Return the relation and status of some candidates, and whether each was decided unread.
// Parameters: keys
UNWIND $keys AS key
MATCH ()-[c:CANDIDATE {key: key}]->()
RETURN key, c.relation AS relation, coalesce(c.status, 'pending') AS status, coalesce(COLLECT {
  MATCH (d:KbcDecision {key: key}) WHERE c.recorded IS NOT NULL AND d.undone IS NULL
  RETURN d.by_confidence ORDER BY d.revision DESC LIMIT 1
}[0], false) AS is_unread
