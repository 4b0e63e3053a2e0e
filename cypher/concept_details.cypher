// Concepts' names and numbers of facts. Parameters: ids
UNWIND $ids AS id
MATCH (c:Concept {id: id})
RETURN collect(id) AS ids, collect(c.name) AS names,
       collect(COUNT { (c)--() } - COUNT { (c)-[:CANDIDATE]-() }) AS degrees
