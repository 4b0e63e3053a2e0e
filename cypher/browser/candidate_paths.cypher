// Paths behind a candidate
WITH "paste its key here" AS pasted
WITH [word IN split(toLower(pasted), [' ', ':', '#', '"', '\n']) WHERE word =~ 'k[a-z2-7]{12}'][0] AS key
OPTIONAL MATCH (head)-[candidate:CANDIDATE {key: key}]->(tail)
OPTIONAL MATCH path = (head)-[:!CANDIDATE]-(middle:Concept)-[:!CANDIDATE]-(tail)
// The rarest concepts between the two ends say the most.
WITH head, candidate, tail, middle, collect(path)[0] AS path ORDER BY COUNT { (middle)--() } LIMIT 4
RETURN CASE WHEN candidate IS NULL THEN 'No candidate has that key. Click an edge, and copy its key.' END AS note,
       head, candidate, tail, path
