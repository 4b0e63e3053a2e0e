// Best pending
OPTIONAL MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
WITH head, candidate, tail ORDER BY candidate.confidence DESC, candidate.key LIMIT 3
RETURN CASE WHEN candidate IS NULL THEN 'No candidate is pending.' END AS note, head, candidate, tail
