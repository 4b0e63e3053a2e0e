// Show the best pending candidates
MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
RETURN head, candidate, tail
ORDER BY candidate.confidence DESC
LIMIT 5
