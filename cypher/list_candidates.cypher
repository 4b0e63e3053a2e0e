// Candidates, best first.
// Parameters, null for any: status, relations, concept (a URI), run, lowest, highest, limit
MATCH (head:Concept)-[c:CANDIDATE]->(tail:Concept)
WHERE ($status IS NULL OR c.status = $status)
  AND ($relations IS NULL OR c.relation IN $relations)
  AND ($concept IS NULL OR $concept IN [head.uri, tail.uri])
  AND ($run IS NULL OR $run = c.run OR $run IN c.later_runs)
  AND ($lowest IS NULL OR c.confidence >= $lowest)
  AND ($highest IS NULL OR c.confidence <= $highest)
WITH head, c, tail
ORDER BY c.confidence DESC, c.key
LIMIT coalesce($limit, 2147483647)
RETURN c.key AS key, head.name AS head, c.relation AS relation, tail.name AS tail,
       c.confidence AS confidence, c.status AS status, c.support AS support,
       coalesce(c.evidence, []) AS evidence, coalesce(c.paths, []) AS paths,
       [end IN [head, tail] WHERE end:Proposed | end.name] AS proposed
