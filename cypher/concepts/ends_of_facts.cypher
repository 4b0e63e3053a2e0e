// Return the ids of the English concepts that have the most facts of one relation. The caller
// replaces RELATION by its name. Parameters: limit
MATCH (c:Concept)-[:RELATION]-()
WHERE c.uri STARTS WITH '/c/en/'
WITH c, count(*) AS facts ORDER BY facts DESC, c.id LIMIT $limit
RETURN collect(c.id) AS ids
