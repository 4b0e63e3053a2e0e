// Drop the pending candidates that a load has made facts, and remove the label Proposed from the
// concepts that have gained a fact.
// Parameters: symmetric (the names of the symmetric relations)
// The first write locks the schema node, and so waits for reviewers and exports.
MATCH (schema:KbcSchema)
SET schema.version = schema.version
WITH count(*) AS _
CALL () {
  MATCH (head)-[c:CANDIDATE {status: 'pending'}]->(tail)
  WHERE c.recorded IS NULL AND EXISTS {
    MATCH (head)-[fact]-(tail)
    WHERE type(fact) = c.relation AND (startNode(fact) = head OR c.relation IN $symmetric)
  }
  DELETE c
}
CALL () {
  MATCH (concept:Proposed:Concept)
  WHERE COUNT { (concept)--() } > COUNT { (concept)-[:CANDIDATE]-() }
  REMOVE concept:Proposed
}
