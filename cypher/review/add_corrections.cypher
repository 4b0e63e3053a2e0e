// Add a candidate for each corrected fact, with the evidence of the wrong candidate that it
// replaces.
// Parameters: corrections (maps of corrects, key, relation, reversed)
UNWIND $corrections AS correction
MATCH (one)-[wrong:CANDIDATE {key: correction.corrects}]->(other)
WITH correction, wrong, CASE WHEN correction.reversed THEN [other, one] ELSE [one, other] END AS ends
WITH correction, wrong, ends[0] AS head, ends[1] AS tail
MERGE (head)-[c:CANDIDATE {key: correction.key}]->(tail)
ON CREATE SET c += wrong {.confidence, .support, .evidence, .sources, .paths, .run, .scored_by},
              c.evidence_runs = coalesce(wrong.later_runs, []) + coalesce(wrong.evidence_runs, []),
              c.relation = correction.relation, c.status = 'pending', c.corrects = wrong.key
