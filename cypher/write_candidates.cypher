// Propose facts. One that is there already keeps its status; a pending one gains the new evidence.
// Parameters: run, most_evidence; parallel lists: keys, heads, tails, relations, confidences, supports, evidence, paths
UNWIND range(0, size($keys) - 1) AS i
MATCH (head:Concept {uri: $heads[i]})
MATCH (tail:Concept {uri: $tails[i]})
MERGE (head)-[c:CANDIDATE {key: $keys[i]}]->(tail)
ON CREATE SET c.status = 'pending', c.support = 0, c.evidence = [], c.run = $run
// Setting a property takes the edge's write lock before its status is read.
SET c.relation = $relations[i]
WITH c, i, c.support = 0 AS is_new
WHERE c.status = 'pending'
SET c.confidence = CASE WHEN $supports[i] >= c.support THEN $confidences[i] ELSE c.confidence END
SET c.paths = $paths[i],
    c.support = CASE WHEN $supports[i] > c.support THEN $supports[i] ELSE c.support END,
    c.evidence = (c.evidence + [text IN $evidence[i] WHERE NOT text IN c.evidence])[..$most_evidence]
RETURN count(CASE WHEN is_new THEN 1 END) AS added
