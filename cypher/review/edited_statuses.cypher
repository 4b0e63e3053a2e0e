// List the candidates whose status was set by plain Cypher and is not in the history yet.
MATCH ()-[c:CANDIDATE]->()
WHERE (c.status < 'pending' OR c.status > 'pending') AND c.recorded IS NULL
RETURN c.key AS key, c.status AS status
UNION ALL
MATCH ()-[c:CANDIDATE]->()
WHERE c.recorded IS NOT NULL AND c.recorded <> c.status
RETURN c.key AS key, c.status AS status
