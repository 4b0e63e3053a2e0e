// Where some candidates come from, and who decided on them. Parameters: keys
UNWIND $keys AS key
MATCH ()-[c:CANDIDATE {key: key}]->()
CALL (key) {
  OPTIONAL MATCH (d:KbcDecision {key: key}) WHERE d.undone IS NULL
  RETURN d ORDER BY d.revision DESC LIMIT 1
}
RETURN key, c.run AS run, d.reviewer AS reviewer, left(toString(d.at), 19) + 'Z' AS decided_at,
       d.note AS note, c.corrects AS corrects
