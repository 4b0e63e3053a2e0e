// Best pending, as a list
OPTIONAL MATCH (head:Concept)-[c:CANDIDATE {status: 'pending'}]->(tail:Concept)
WITH head, c, tail ORDER BY c.confidence DESC, c.key LIMIT 25
RETURN coalesce(head.name + ' ' + c.relation + ' ' + tail.name, 'No candidate is pending.') AS fact,
       coalesce(c.basis, 'inferred') + ', ' + toString(round(c.confidence, 2)) + ': ' + coalesce(c.evidence[0], c.paths[0], '') AS evidence,
       coalesce(COLLECT { MATCH (schema:KbcSchema) RETURN schema.page }[0] + '#' + c.key,
                'Run kbc review --web, and paste ' + c.key) AS decide
