// Add the facts of accepted candidates. The caller replaces RELATION by their relation's name.
// Parameters: given, a map of facts (maps of key and audit) and their license
UNWIND $given.facts AS fact
WITH fact.key AS key, fact.audit AS audit
MATCH (head)-[c:CANDIDATE {key: key}]->(tail) USING INDEX c:CANDIDATE(key)
CREATE (head)-[:RELATION {
  key: key, mined: true, weight: 1.0, dataset: '/d/kbcomplete', license: $given.license, audit: audit
}]->(tail)
