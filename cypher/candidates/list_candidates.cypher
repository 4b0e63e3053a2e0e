// List candidates, the most confident first.
// Parameters, each null for no restriction: status, relations, concept (a URI), tail (a URI),
// search (a part of a name), basis, run, lowest, highest, limit.
// With as_recorded, the status is that of the history, whatever has been set by hand since.
MATCH (head:Concept)-[c:CANDIDATE]->(tail:Concept)
WITH head, c, tail, CASE WHEN $as_recorded THEN coalesce(c.recorded, 'pending') ELSE c.status END AS status
WHERE ($status IS NULL OR status = $status)
  AND ($relations IS NULL OR c.relation IN $relations)
  AND ($concept IS NULL OR $concept IN [head.uri, tail.uri])
  AND ($tail IS NULL OR $tail = tail.uri)
  AND ($search IS NULL OR head.name CONTAINS $search OR tail.name CONTAINS $search)
  AND ($basis IS NULL OR $basis = coalesce(c.basis, 'inferred'))
  AND ($run IS NULL OR $run = c.run OR $run IN c.later_runs)
  AND ($lowest IS NULL OR c.confidence >= $lowest)
  AND ($highest IS NULL OR c.confidence <= $highest)
WITH head, c, tail, status
ORDER BY c.confidence DESC, c.key
LIMIT coalesce($limit, 2147483647)
RETURN c.key AS key, head.name AS head, c.relation AS relation, tail.name AS tail,
       c.confidence AS confidence, status, c.support AS support,
       coalesce(c.evidence, []) AS evidence, coalesce(c.paths, []) AS paths,
       [end IN [head, tail] WHERE end:Proposed | end.name] AS proposed, c.score AS score,
       coalesce(c.basis, 'inferred') AS basis,
       [i IN range(0, size(coalesce(c.evidence, [])) - 1) | coalesce(c.sources[i], 'null')] AS sources
