// The concepts that mining added, and of which nothing is accepted yet
MATCH (c:Proposed:Concept)
WHERE NOT EXISTS { (c)-[:CANDIDATE {status: 'accepted'}]-() }
RETURN collect(c.name) AS names
