// Return the names of concepts, the URIs of those that are not English, and their numbers of facts.
// Parameters: ids
UNWIND $ids AS id
MATCH (c:Concept {id: id})
RETURN collect(id) AS ids, collect(c.name) AS names,
       collect(CASE WHEN c.uri STARTS WITH '/c/en/' THEN '' ELSE c.uri END) AS foreign_uris,
       collect(COUNT { (c)--() } - COUNT { (c)-[:CANDIDATE]-() }) AS degrees
