// List the decisions to undo for some keys: each key's last decision, and if that is part of a
// correction, the other parts too. Parameters: keys
UNWIND $keys AS key
MATCH (head)-[c:CANDIDATE {key: key}]->(tail)
CALL (key) {
  MATCH (last:KbcDecision {key: key}) WHERE last.undone IS NULL
  RETURN last ORDER BY last.revision DESC LIMIT 1
}
MATCH (head)-[sibling:CANDIDATE]-(tail)
MATCH (part:KbcDecision {key: sibling.key}) USING INDEX part:KbcDecision(key)
WHERE part.batch = last.batch AND part.undone IS NULL AND (
  part = last OR part.correction = last.correction
  // Release 0.1.0 marked a correction on its candidate alone.
  OR (part.status <> last.status AND (sibling.corrects = c.key OR c.corrects = sibling.key)))
RETURN DISTINCT part {.key, .batch} AS undo
