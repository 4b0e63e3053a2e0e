// Show a candidate's evidence. Parameters: key
MATCH (head)-[c:CANDIDATE {key: $key}]->(tail)
RETURN head.name + ' ' + c.relation + ' ' + tail.name AS fact, round(c.confidence, 2) AS confidence,
       c.status AS status, coalesce(c.basis, 'inferred') AS basis, c.support AS documents,
       c.evidence AS evidence, c.paths AS paths, c.sources AS sources
