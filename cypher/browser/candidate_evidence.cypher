// Evidence of a candidate
WITH "paste its key here" AS pasted
WITH [word IN split(toLower(pasted), [' ', ':', '#', '"', '\n']) WHERE word =~ 'k[a-z2-7]{12}'][0] AS key
OPTIONAL MATCH (head)-[c:CANDIDATE {key: key}]->(tail)
UNWIND CASE WHEN c IS NULL THEN ['No candidate has that key. Click an edge, and copy its key.'] ELSE
  [head.name + ' ' + c.relation + ' ' + tail.name + ' is ' + coalesce(c.basis, 'inferred') + ' and '
   + c.status + ', with a confidence of ' + toString(round(c.confidence, 2)) + '.']
  + coalesce(c.evidence, [])
  + coalesce(COLLECT { MATCH (schema:KbcSchema) RETURN schema.page }[0] + '#' + c.key,
         'Run kbc review --web, and paste ' + c.key)
END AS evidence
RETURN evidence
