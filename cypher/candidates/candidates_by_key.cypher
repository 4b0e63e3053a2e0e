// Return the triple and status of each key's candidate, if it exists. Parameters: keys
UNWIND $keys AS key
MATCH (head)-[c:CANDIDATE {key: key}]->(tail)
RETURN collect(key) AS keys, collect(head.name) AS heads, collect(c.relation) AS relations,
       collect(tail.name) AS tails, collect(coalesce(c.status, 'pending')) AS statuses
