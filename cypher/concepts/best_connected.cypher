// Return the ids of the English concepts with the most facts. Parameters: limit
MATCH (c:Concept)
WHERE c.uri STARTS WITH '/c/en/'
WITH c, COUNT { (c)--() } - COUNT { (c)-[:CANDIDATE]-() } AS degree
ORDER BY degree DESC, c.id
LIMIT $limit
RETURN collect(c.id) AS ids
