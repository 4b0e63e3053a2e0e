// List the candidates with these keys, in the columns of list_candidates.cypher. Parameters: keys
UNWIND $keys AS key
MATCH (head)-[c:CANDIDATE {key: key}]->(tail)
WITH head, c, tail, coalesce(c.status, 'pending') AS status
RETURN c.key AS key, head.name AS head, c.relation AS relation, tail.name AS tail,
       c.confidence AS confidence, status, c.support AS support,
       coalesce(c.evidence, []) AS evidence, coalesce(c.paths, []) AS paths,
       [end IN [head, tail] WHERE end:Proposed | end.name] AS proposed, c.score AS score,
       coalesce(c.basis, 'inferred') AS basis,
       [i IN range(0, size(coalesce(c.evidence, [])) - 1) | coalesce(c.sources[i], 'null')] AS sources
