// List the decisions to undo for some keys: each key's last decision, and if that is part of a
// correction, the other parts too. Parameters: keys
UNWIND $keys AS key
MATCH ()-[c:CANDIDATE {key: key}]->()
CALL (key) {
  MATCH (last:KbcDecision {key: key}) WHERE last.undone IS NULL
  RETURN last ORDER BY last.revision DESC LIMIT 1
}
MATCH ()-[wrong:CANDIDATE {key: coalesce(last.correction, key)}]->()
WITH c, last, wrong
CALL (c, wrong) {
  WITH wrong, startNode(wrong) AS head, endNode(wrong) AS tail
  MATCH (head)-[relative:CANDIDATE]-(tail)
  RETURN relative
  UNION
  UNWIND coalesce(wrong.corrected_to, []) + c.key AS key
  MATCH ()-[relative:CANDIDATE {key: key}]->()
  RETURN relative
}
MATCH (part:KbcDecision {key: relative.key}) USING INDEX part:KbcDecision(key)
WHERE part.batch = last.batch AND part.undone IS NULL AND (
  part = last OR part.correction = last.correction
  // Release 0.1.0 marked a correction on its candidate alone.
  OR (part.status <> last.status AND (relative.corrects = c.key OR c.corrects = relative.key)))
RETURN DISTINCT part {.key, .batch} AS undo
