// For each key, list the status and last decision of every candidate between its two concepts,
// including its own. Parameters: keys
UNWIND $keys AS key
MATCH (head)-[:CANDIDATE {key: key}]->(tail)
MATCH (head)-[sibling:CANDIDATE]-(tail)
CALL (sibling) {
  OPTIONAL MATCH (last:KbcDecision {key: sibling.key}) WHERE last.undone IS NULL
  RETURN last ORDER BY last.revision DESC LIMIT 1
}
RETURN key AS of, coalesce(last.correction, sibling.corrects) AS correction,
       sibling.key AS key, startNode(sibling).name AS head, sibling.relation AS relation,
       endNode(sibling).name AS tail, coalesce(sibling.status, 'pending') AS status,
       last.reviewer AS reviewer, left(toString(last.at), 19) + 'Z' AS at
