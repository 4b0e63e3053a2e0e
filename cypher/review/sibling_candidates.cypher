// For each correction, list the status and last decision of every candidate that it may touch: those
// between the wrong one's concepts, its earlier corrections, and the right one.
// Parameters: corrections (maps of corrects and key)
UNWIND $corrections AS correction
MATCH ()-[wrong:CANDIDATE {key: correction.corrects}]->()
CALL (correction, wrong) {
  WITH wrong, startNode(wrong) AS head, endNode(wrong) AS tail
  MATCH (head)-[relative:CANDIDATE]-(tail)
  RETURN relative
  UNION
  UNWIND coalesce(wrong.corrected_to, []) + correction.key AS key
  MATCH ()-[relative:CANDIDATE {key: key}]->()
  RETURN relative
}
CALL (relative) {
  OPTIONAL MATCH (last:KbcDecision {key: relative.key}) WHERE last.undone IS NULL
  RETURN last ORDER BY last.revision DESC LIMIT 1
}
RETURN wrong.key AS of, coalesce(last.correction, relative.corrects) AS correction,
       relative.key AS key, startNode(relative).name AS head, relative.relation AS relation,
       endNode(relative).name AS tail, coalesce(relative.status, 'pending') AS status,
       last.reviewer AS reviewer, left(toString(last.at), 19) + 'Z' AS at
