// Show the best pending candidates of a relation. Parameters: relation
MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
WHERE toLower(candidate.relation) = toLower($relation)
RETURN head, candidate, tail
ORDER BY candidate.confidence DESC
LIMIT 10
