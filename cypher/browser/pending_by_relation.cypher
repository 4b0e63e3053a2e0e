// Pending of a relation
WITH "used for" AS typed
WITH typed, replace(replace(replace(toLower(typed), '/r/', ''), '_', ''), ' ', '') AS name
OPTIONAL MATCH (head:Concept)-[candidate:CANDIDATE {status: 'pending'}]->(tail:Concept)
WHERE toLower(candidate.relation) = name
WITH typed, head, candidate, tail ORDER BY candidate.confidence DESC, candidate.key LIMIT 3
RETURN CASE WHEN candidate IS NULL THEN 'No pending candidate has the relation ' + typed + '.' END AS note,
       head, candidate, tail
