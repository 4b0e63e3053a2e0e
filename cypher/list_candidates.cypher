// Candidates, best first. Parameters, null for any: status, relations, concept (a URI), limit
MATCH (head:Concept)-[c:CANDIDATE]->(tail:Concept)
WHERE ($status IS NULL OR c.status = $status)
  AND ($relations IS NULL OR c.relation IN $relations)
  AND ($concept IS NULL OR $concept IN [head.uri, tail.uri])
WITH head, c, tail
ORDER BY c.confidence DESC, c.key
LIMIT coalesce($limit, 2147483647)
RETURN c.key AS key, head.name AS head, c.relation AS relation, tail.name AS tail,
       c.confidence AS confidence, c.status AS status, c.support AS support, c.evidence AS evidence,
       coalesce(c.paths, []) AS paths,
       [end IN [head, tail]
        WHERE end:Proposed AND NOT EXISTS { (end)-[:CANDIDATE {status: 'accepted'}]-() }
        | end.name] AS proposed
