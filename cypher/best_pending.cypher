// The best pending candidates, as a picture
MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
RETURN head, candidate, tail
ORDER BY candidate.confidence DESC
LIMIT 15
